"""The history crawl's queue and checkpoints, and the hosts that it leaves to the hourly crawl."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    time = sa.DateTime(timezone=True)
    int64 = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "history_links",
        sa.Column("imported", sa.Boolean(), primary_key=True),
        sa.Column("scope", sa.Text(), primary_key=True),
        sa.Column("key", int64, primary_key=True, autoincrement=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("earliest", time),
        sa.Column("latest", time, nullable=False),
        sa.Column("origin", sa.Text()),
        sa.Column("label", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("rejection", sa.Text()),
        sa.Column("captured_at", time),
        sa.Column("captured_url", sa.Text()),
        sa.Column("archive_rejection", sa.Text()),
        sa.Column("scheme_given", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "history_checkpoints",
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("scope", sa.Text(), primary_key=True),
        sa.Column("source", sa.Text(), primary_key=True),
        sa.Column("position", sa.JSON(), nullable=False),
    )
    op.create_table(
        "busy_hosts",
        sa.Column("process", sa.Text(), primary_key=True),
        sa.Column("hosts", sa.JSON(), nullable=False),
        sa.Column("expires_at", time, nullable=False),
    )
