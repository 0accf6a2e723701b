"""The list's changes and its raters' opinions, and an index for who copied whom."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

INT64 = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("state", sa.Column("record_began_at", TIME))
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    now = "datetime('now')" if is_sqlite else "date_trunc('second', now())"
    op.execute(f"UPDATE state SET record_began_at = {now}")
    op.create_table(
        "list_changes",
        sa.Column("id", INT64, primary_key=True),
        sa.Column("site", sa.Text(), nullable=False, index=True),
        sa.Column("changed_at", TIME, nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("section", sa.Text()),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("made_by", sa.Text()),
    )
    op.create_table(
        "ratings",
        sa.Column("id", INT64, primary_key=True),
        sa.Column("site", sa.Text(), nullable=False, index=True),
        sa.Column("rater", sa.Text(), nullable=False, index=True),
        sa.Column("rating", sa.Text(), nullable=False),
        sa.Column("imported_at", TIME, nullable=False),
        sa.Column("withdrawn_at", TIME),
    )
    op.drop_index("ix_articles_story_id")
    op.create_index("ix_articles_story_id", "articles", ["story_id", "published_at", "site", "id"])
