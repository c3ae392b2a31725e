"""A job keeps one DBOS workflow for all its attempts, so they are no longer counted."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.drop_column("jobs", "attempt")
