"""More of what the crawl remembers between runs, and the splits of releases."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("links", sa.Column("seen_at", sa.DateTime(timezone=True)))
    op.add_column("links", sa.Column("announcement", sa.Text()))
    op.add_column("sources", sa.Column("backlog_days", sa.Integer()))
    for name in ("followed_since", "served_at", "missed_at"):
        op.add_column("site_health", sa.Column(name, sa.DateTime(timezone=True)))
    for name in ("rejected_since", "missed"):
        op.add_column("site_health", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE site_health SET followed_since = visited_at,"
        " served_at = CASE WHEN problem IS NULL THEN visited_at ELSE last_article_at END"
        " WHERE last_article_at IS NOT NULL"
    )
    op.create_table(
        "reservations",
        sa.Column("origin", sa.Text(), primary_key=True),
        sa.Column("robots_rules", sa.Text(), nullable=False),
        sa.Column("tdmrep", sa.Text(), nullable=False),
    )
    op.create_table(
        "site_samples",
        sa.Column("site", sa.Text(), primary_key=True),
        sa.Column("marks", sa.Text(), nullable=False),
    )
    op.create_table(
        "outlet_splits",
        sa.Column("outlet", sa.Text(), primary_key=True),
        sa.Column("split", sa.Text(), nullable=False),
    )
