"""The tables as the queries see them. Alembic creates them. Times are microseconds since 1970."""

import time

import sqlalchemy as sa

metadata = sa.MetaData()

models = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("is_example", sa.Boolean, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("search_text", sa.Text, nullable=False, server_default=""),
    sa.Index("models_by_age", "created_at", "id"),
)
# Apart from the summaries, so that listing never reads a tree.
documents = sa.Table(
    "documents",
    metadata,
    sa.Column("model_id", sa.ForeignKey("models.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("document", sa.Text, nullable=False),
)
# A long document goes on here, since a database's driver holds the GIL while it copies a value.
document_parts = sa.Table(
    "document_parts",
    metadata,
    sa.Column("model_id", sa.ForeignKey("models.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)
aliases = sa.Table(
    "aliases",
    metadata,
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("model_id", sa.ForeignKey("models.id"), nullable=False),
    sa.Column("updated_at", sa.BigInteger, nullable=False),
)
# The history outlives both aliases and models, so it has no foreign keys.
alias_moves = sa.Table(
    "alias_moves",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("alias", sa.String(64), nullable=False, index=True),
    sa.Column("model_id", sa.String(32), nullable=False),
    sa.Column("moved_at", sa.BigInteger, nullable=False),
    sa.Column("key_name", sa.Text),
)
# A row with no reply is a lease: its request is under way.
idempotency_keys = sa.Table(
    "idempotency_keys",
    metadata,
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("fingerprint", sa.String(64), nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False, index=True),
    sa.Column("created_id", sa.String(32)),
    sa.Column("reply", sa.Text),
)
api_keys = sa.Table(
    "api_keys",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("name", sa.Text),
    sa.Column("scope", sa.String(16), nullable=False),
    sa.Column("digest", sa.String(64), nullable=False, unique=True),
    sa.Column("created_at", sa.BigInteger, nullable=False),
)
# One row, counted up by every change that other processes must notice.
changes = sa.Table("changes", metadata, sa.Column("revision", sa.BigInteger, nullable=False))
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("is_example", sa.Boolean, nullable=False),
    sa.Column("status", sa.String(16), nullable=False, index=True),
    sa.Column("progress", sa.Double, nullable=False),
    sa.Column("options", sa.Text, nullable=False),
    sa.Column("model_id", sa.String(32)),
    sa.Column("error", sa.Text),
    sa.Index("jobs_by_age", "created_at", "id"),
)
uploads = sa.Table(
    "uploads",
    metadata,
    sa.Column("job_id", sa.ForeignKey("jobs.id"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("beat", sa.BigInteger, nullable=False),
)


def now() -> int:
    return time.time_ns() // 1000
