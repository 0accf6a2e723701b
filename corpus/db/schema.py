"""The tables of articles, sites and models. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text
from sqlalchemy.dialects import sqlite

from corpus.sites.risk import RiskScale, SiteRisk


class UtcTime(sa.TypeDecorator[datetime]):
    """Aware in Python. In SQLite it is spelled as `datetime()` spells it, so that the two compare."""

    impl = sa.DateTime(timezone=True).with_variant(sqlite.DATETIME(truncate_microseconds=True), "sqlite")  # type: ignore[no-untyped-call]
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(microsecond=0)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


# SQLite's INTEGER has 64 bits, and only under that name is a primary key the row's own id.
Int64 = sa.BigInteger().with_variant(Integer(), "sqlite")
metadata = sa.MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_name)s"})


def _article_id(**options: Any) -> Column[int]:
    return Column("article_id", Int64, ForeignKey("articles.id", ondelete="CASCADE"), **options)


def partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


# All that labels and decisions derive from. Two indexes hold it, so that filters read no rows.
_FILTERED = ("fake_probability", "verdict", "review", "import_label", "language", "carried_by", "copy_review")

# One row.
state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("list_text", Text, nullable=False),  # the list as last read; workers have no other
    Column("model_may_drop", Boolean, nullable=False),
    Column("no_model_reason", Text, nullable=False),
    Column("record_began_at", UtcTime),  # the date of the list that `list_changes` starts from
    *(Column(name, Double) for name in RiskScale._fields),  # the active model's
)

# Every site that is listed or has articles. `sites/evidence.py` keeps its figures.
sites = Table(
    "sites",
    metadata,
    Column("name", Text, primary_key=True),
    Column("label", Text),
    Column("crawl", Boolean, nullable=False),
    Column("listed", Boolean, nullable=False, server_default=sa.false()),
    *(Column(name, Double) for name in SiteRisk._fields),
    Column("tied_to", Text),  # a fake site with which it shares an identifier
    Column("articles", Int64, nullable=False, server_default="0"),
    Column("judged", Integer, nullable=False, server_default="0"),  # the recent articles that give its risk
    Column("like_fake", Integer, nullable=False, server_default="0"),  # those of them scored above one half
    Column("sampled_at", UtcTime),  # by `vet` or `check`
    sqlite_with_rowid=False,  # one look-up for each article that a filter reads, not two
)

# Narrow, so that scans and rescoring do not read or rewrite the texts.
articles = Table(
    "articles",
    metadata,
    Column("id", Int64, primary_key=True),
    Column("url", Text, index=True),
    Column("site", Text),
    Column("origin", Text, nullable=False),
    Column("import_label", Text),
    Column("review", Text),
    Column("reviewed_at", UtcTime),
    Column("language", Text),
    Column("published_at", UtcTime),
    Column("fetched_at", UtcTime, nullable=False, index=True),
    Column("opted_out", Boolean, nullable=False),
    Column("text_hash", Int64, nullable=False, index=True),
    Column("story_id", Int64, nullable=False, index=True),
    Column("fake_probability", Double),
    Column("verdict", Text),
    Column("reason", Text),
    Column("model_id", Integer, index=True),  # NULL until a model has looked at the article
    Column("scored_at", UtcTime),
    Column("carried_by", Text),  # `articles/copies.py` keeps these three
    Column("copy_review", Text),
    Column("copied_from", Text),  # the site that had its story first
    Index(
        "ix_articles_site",
        "site",
        "published_at",
        "id",
        *_FILTERED,
        postgresql_ops={"published_at": "NULLS FIRST"},
    ),
    Index("ix_articles_published_at", "published_at", "site", *_FILTERED, "origin"),
    partial_index(
        "ix_articles_copied",
        "site",
        "copied_from",
        "story_id",
        "published_at",
        "id",
        where="copied_from IS NOT NULL",
    ),
    partial_index("ix_articles_opted_out", "site", "review", "import_label", where="opted_out"),
    Index("ix_articles_fake_probability", "fake_probability"),
    partial_index("ix_articles_reviewed", "reviewed_at", where="reviewed_at IS NOT NULL"),
    partial_index("ix_articles_checked", "site", where="origin = 'check'"),
    sqlite_autoincrement=True,  # a forgotten article's id is never given to another
)

texts = Table(
    "texts",
    metadata,
    _article_id(primary_key=True, autoincrement=False),
    Column("title", Text, nullable=False),
    Column("authors", Text),
    Column("text", Text, nullable=False),
)

# Earlier texts of an article.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Int64, primary_key=True),
    _article_id(nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("fake_probability", Double),
    Column("replaced_at", UtcTime, nullable=False),
)

linked_hosts = Table(
    "linked_hosts",
    metadata,
    _article_id(primary_key=True),
    Column("host", Text, primary_key=True),
    sqlite_with_rowid=False,
)

stories = Table(
    "stories",
    metadata,
    Column("id", Int64, primary_key=True),
    Column("signature", LargeBinary, nullable=False),  # the MinHash of each of its versions, end to end
    sqlite_autoincrement=True,
)

story_keys = Table(
    "story_keys",
    metadata,
    Column("key", Int64, primary_key=True, autoincrement=False),
    Column("story_id", Int64, nullable=False),
)


# Only models of the kind `transformer` fill it.
vectors = Table(
    "vectors",
    metadata,
    _article_id(primary_key=True, autoincrement=False),
    Column("vector", LargeBinary, nullable=False),
)

# The advertising and analytics accounts, and verification tags, in each site's pages.
identifiers = Table(
    "identifiers",
    metadata,
    Column("identifier", Text, primary_key=True),
    Column("site", Text, primary_key=True, index=True),
    Column("seen_at", UtcTime, nullable=False),
)

model_versions = Table(
    "model_versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("trained_on", sa.JSON, nullable=False),  # what tells whether a retrain is due
    Column("figures", sa.JSON, nullable=False),
    Column("arrays", LargeBinary),  # an .npz file
    Column("refusal", Text),
    Column("fell_from", Integer),
    Column("risk_scale", sa.JSON),
    sqlite_autoincrement=True,
)

# Reviews of URLs that have no article.
url_reviews = Table(
    "url_reviews",
    metadata,
    Column("key", Int64, primary_key=True, autoincrement=False),  # as in `links`
    Column("url", Text, nullable=False),
    Column("review", Text, nullable=False),
    Column("reviewed_at", UtcTime, nullable=False),
)

# What each digest or alert has already sent.
deliveries = Table(
    "deliveries",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("item", Text, primary_key=True),
    Column("sent_at", UtcTime, nullable=False),
)
