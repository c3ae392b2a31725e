"""The history of aliases, the text by which models are found, and the replies kept for retries."""

import re
import unicodedata

import orjson
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ADDED_FIELDS = {"trees": 1, "positive": None, "threshold": None, "data_sha256": None}


def upgrade() -> None:
    op.create_table(
        "alias_moves",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("alias", sa.String(64), nullable=False, index=True),
        sa.Column("model_id", sa.String(32), nullable=False),
        sa.Column("moved_at", sa.BigInteger, nullable=False),
        sa.Column("key_name", sa.Text),
    )
    op.execute(
        "INSERT INTO alias_moves (alias, model_id, moved_at) "
        "SELECT name, model_id, updated_at FROM aliases"
    )
    op.create_table(
        "idempotency_keys",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("fingerprint", sa.String(64), nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False, index=True),
        sa.Column("created_id", sa.String(32)),
        sa.Column("reply", sa.Text),
    )
    op.add_column("models", sa.Column("search_text", sa.Text, nullable=False, server_default=""))
    _complete_models()


def _complete_models() -> None:
    """One at a time, since a summary may be large."""
    connection = op.get_bind()
    models = sa.table("models", *map(sa.column, ("id", "summary", "search_text")))
    for model_id in connection.scalars(sa.select(models.c.id)).all():
        is_it = models.c.id == model_id
        stored = connection.execute(sa.select(models.c.summary).where(is_it)).scalar_one()
        summary = orjson.loads(stored)
        for field, value in _ADDED_FIELDS.items():
            summary.setdefault(field, value)
        text = "\n".join(
            re.sub("[\0\n]", " ", unicodedata.normalize("NFKC", part).casefold())
            for part in (summary["name"] or "", summary["target"])
        )
        values = {"summary": orjson.dumps(summary).decode(), "search_text": text}
        connection.execute(models.update().where(is_it).values(values))
