"""Which site had each copy's story first, and indexes of the few copies and opted-out articles."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("articles", sa.Column("copied_from", sa.Text()))  # filled after the last migration
    for name, columns, where in (
        (
            "ix_articles_copied",
            ["site", "copied_from", "story_id", "published_at", "id"],
            "copied_from IS NOT NULL",
        ),
        ("ix_articles_opted_out", ["site", "review", "import_label"], "opted_out"),
    ):
        op.create_index(
            name, "articles", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
        )
    op.drop_index("ix_articles_story_id")
    op.create_index("ix_articles_story_id", "articles", ["story_id"])
