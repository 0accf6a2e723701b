"""What each digest or alert has already sent, reviews of URLs, and an index of past reviews."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("item", sa.Text(), primary_key=True),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "url_reviews",
        sa.Column(
            "key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False
        ),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("review", sa.Text(), nullable=False),
        sa.Column("reviewed_at", sa.DateTime(timezone=True), nullable=False),
    )
    reviewed = sa.text("reviewed_at IS NOT NULL")
    op.create_index(
        "ix_articles_reviewed", "articles", ["reviewed_at"], sqlite_where=reviewed, postgresql_where=reviewed
    )
