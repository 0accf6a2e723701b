"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INT64 = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

# Both indexes hold every word as written, in lower case and without the accents of Latin letters, so
# that the two databases find the same articles.
FULL_TEXT = {
    "sqlite": [
        """CREATE VIRTUAL TABLE text_index USING fts5(title, text, content=texts, content_rowid=article_id,
            columnsize=0,
            tokenize="unicode61 remove_diacritics 2 categories 'L* M* Nd Nl' separators '\ufe0e\ufe0f\u20e3'"
        )""",  # the separators are marks that follow emoji
        """CREATE TRIGGER texts_inserted AFTER INSERT ON texts BEGIN
            INSERT INTO text_index(rowid, title, text) VALUES (new.article_id, new.title, new.text);
        END""",
        """CREATE TRIGGER texts_deleted AFTER DELETE ON texts BEGIN
            INSERT INTO text_index(text_index, rowid, title, text)
            VALUES ('delete', old.article_id, old.title, old.text);
        END""",
    ],
    "postgresql": [
        # Without punctuation, the parser sees no URLs, decimals or hyphenated words, which SQLite splits.
        r"""CREATE FUNCTION searchable(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
            SELECT regexp_replace(normalize(regexp_replace(normalize($1, NFD),
                '(?<=[A-Za-z])[\u0300-\u036f]+', '', 'g'), NFC), '[[:punct:]\u2000-\u206f]', ' ', 'g')
        $$""",
        # A tsvector holds 1 MB at most, and can be twice its text's size.
        # The made-up word keeps a phrase from running on from the title.
        """ALTER TABLE texts ADD COLUMN words tsvector GENERATED ALWAYS AS (
            to_tsvector('simple', searchable(left(title || ' xendoftitlex ' || text,
                CASE WHEN octet_length(text) < 450000 THEN 450000 ELSE 150000 END)))) STORED""",
        "CREATE INDEX text_index ON texts USING gin (words)",
    ],
}


def upgrade() -> None:
    op.create_table(
        "articles",
        sa.Column("id", INT64, nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("site", sa.Text()),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("import_label", sa.Text()),
        sa.Column("review", sa.Text()),
        sa.Column("reviewed_at", TIME),
        sa.Column("language", sa.Text()),
        sa.Column("published_at", TIME),
        sa.Column("fetched_at", TIME, nullable=False),
        sa.Column("opted_out", sa.Boolean(), nullable=False),
        sa.Column("text_hash", INT64, nullable=False),
        sa.Column("story_id", INT64, nullable=False),
        sa.Column("fake_probability", sa.Double()),
        sa.Column("verdict", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("model_id", sa.Integer()),
        sa.Column("scored_at", TIME),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_articles_checked",
        "articles",
        ["site"],
        sqlite_where=sa.text("origin = 'check'"),
        postgresql_where=sa.text("origin = 'check'"),
    )
    op.create_index("ix_articles_fake_probability", "articles", ["fake_probability"])
    op.create_index("ix_articles_fetched_at", "articles", ["fetched_at"])
    op.create_index("ix_articles_model_id", "articles", ["model_id"])
    op.create_index(
        "ix_articles_published_at",
        "articles",
        [
            "published_at",
            "site",
            "fake_probability",
            "verdict",
            "review",
            "import_label",
            "language",
            "origin",
        ],
    )
    op.create_index(
        "ix_articles_site",
        "articles",
        ["site", "fake_probability", "verdict", "review", "import_label", "language", "published_at"],
    )
    op.create_index("ix_articles_story_id", "articles", ["story_id"])
    op.create_index("ix_articles_text_hash", "articles", ["text_hash"])
    op.create_index("ix_articles_url", "articles", ["url"])
    op.create_table(
        "links",
        sa.Column("key", INT64, autoincrement=False, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("listed_at", TIME),
        sa.Column("modified_at", TIME),
        sa.Column("priority", INT64),
        sa.Column("due_at", TIME),
        sa.Column("tried_at", TIME),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("rejection", sa.Text()),
        sa.Column("article_id", INT64),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index(
        "ix_links_due",
        "links",
        ["site", "priority"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "ix_links_rejected",
        "links",
        ["site", "rejection"],
        sqlite_where=sa.text("rejection IS NOT NULL"),
        postgresql_where=sa.text("rejection IS NOT NULL"),
    )
    op.create_table(
        "model_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("trained_on", sa.JSON(), nullable=False),
        sa.Column("figures", sa.JSON(), nullable=False),
        sa.Column("arrays", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("started_at", TIME, nullable=False),
        sa.Column("finished_at", TIME),
        sa.Column("outcome", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "site_health",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("entry", sa.Text()),
        sa.Column("explored_at", TIME),
        sa.Column("visited_at", TIME),
        sa.Column("last_article_at", TIME),
        sa.Column("problem", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("problem_since", TIME),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", TIME),
        sa.PrimaryKeyConstraint("site"),
    )
    op.create_table(
        "sites",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("crawl", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sources",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("parent", sa.Text()),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("newest_at", TIME),
        sa.Column("etag", sa.Text()),
        sa.Column("last_modified", sa.Text()),
        sa.Column("modified_at", TIME),
        sa.Column("read_at", TIME),
        sa.Column("times_unchanged", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("site", "url"),
    )
    op.create_table(
        "state",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("list_text", sa.Text(), nullable=False),
        sa.Column("model_may_drop", sa.Boolean(), nullable=False),
        sa.Column("no_model_reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "stories",
        sa.Column("id", INT64, nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "story_keys",
        sa.Column("key", INT64, autoincrement=False, nullable=False),
        sa.Column("story_id", INT64, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "linked_hosts",
        sa.Column("article_id", INT64, nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id", "host"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "revisions",
        sa.Column("id", INT64, nullable=False),
        sa.Column("article_id", INT64, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("fake_probability", sa.Double()),
        sa.Column("replaced_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_revisions_article_id", "revisions", ["article_id"])
    op.create_table(
        "texts",
        sa.Column("article_id", INT64, autoincrement=False, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("authors", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("article_id"),
    )
    op.create_table(
        "visits",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("found", sa.Integer(), nullable=False),
        sa.Column("stored", sa.Integer(), nullable=False),
        sa.Column("flagged", sa.Integer(), nullable=False),
        sa.Column("rejected", sa.Integer(), nullable=False),
        sa.Column("failed", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "site"),
    )
    for statement in FULL_TEXT[op.get_bind().dialect.name]:
        op.get_bind().exec_driver_sql(statement)
    op.execute("INSERT INTO state VALUES (1, '', false, 'No model has been trained yet.')")
