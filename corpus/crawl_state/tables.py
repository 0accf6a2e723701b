"""The tables of what the crawl and releases remember between runs. A change here needs a migration."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from corpus.db.schema import Int64, UtcTime, metadata, partial_index

# Every article URL that was found, and what came of it. It is the crawl's queue and its memory.
links = Table(
    "links",
    metadata,
    Column("key", Int64, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("listed_at", UtcTime),  # the feed's or sitemap's date of publication
    Column("modified_at", UtcTime),  # and of the last change
    Column("priority", Int64),
    Column("due_at", UtcTime),  # NULL when there is nothing more to do
    Column("tried_at", UtcTime),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("rejection", Text),
    Column("article_id", Int64),  # outlives a forgotten article, which is then not crawled again
    Column("seen_at", UtcTime),  # about when a source last listed it, if it has no article
    Column("announcement", Text),  # the feed's title, authors and text, in JSON, while the link is due
    partial_index("ix_links_due", "site", "priority", where="due_at IS NOT NULL"),
    partial_index("ix_links_rejected", "site", "rejection", where="rejection IS NOT NULL"),
)
# The feeds, sitemaps and pages where a site's articles were found.
sources = Table(
    "sources",
    metadata,
    Column("site", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("parent", Text),  # the sitemap index that names it
    Column("rank", Integer, nullable=False),
    Column("newest_at", UtcTime),  # of its articles
    Column("etag", Text),
    Column("last_modified", Text),
    Column("modified_at", UtcTime),  # as its sitemap index gave it
    Column("read_at", UtcTime),  # in full; NULL while it waits to be read
    Column("times_unchanged", Integer, nullable=False),
    Column("backlog_days", Integer),  # how far back its links were taken
)
site_health = Table(
    "site_health",
    metadata,
    Column("site", Text, primary_key=True),
    Column("entry", Text),  # the addresses that were explored
    Column("explored_at", UtcTime),
    Column("visited_at", UtcTime),
    Column("last_article_at", UtcTime),
    Column("problem", Text),
    Column("detail", Text),  # for `moved` and `feed_elsewhere`, the other host
    Column("problem_since", UtcTime),
    Column("failures", Integer, nullable=False),
    Column("retry_at", UtcTime),
    Column("followed_since", UtcTime),  # what was published later is news, and the rest is backlog
    Column("served_at", UtcTime),  # the end of the last visit that got an article
    Column("rejected_since", Integer, nullable=False, server_default="0"),  # new links, since `served_at`
    Column("missed", Integer, nullable=False, server_default="0"),  # an estimate
    Column("missed_at", UtcTime),
)
# The signals by which a whole origin reserves text and data mining, as last read.
reservations = Table(
    "reservations",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("robots_rules", Text, nullable=False),
    Column("tdmrep", Text, nullable=False),
)
# Checksums of the lines and titles of a site's latest articles, in JSON.
site_samples = Table(
    "site_samples",
    metadata,
    Column("site", Text, primary_key=True),
    Column("marks", Text, nullable=False),
)
runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("started_at", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Column("outcome", Text),
)
visits = Table(
    "visits",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("site", Text, primary_key=True),
    Column("found", Integer, nullable=False),
    Column("stored", Integer, nullable=False),
    Column("flagged", Integer, nullable=False),
    Column("rejected", Integer, nullable=False),
    Column("failed", Integer, nullable=False),
    Column("problem", Text),
)
# The split that releases have given each outlet, and which it keeps.
outlet_splits = Table(
    "outlet_splits",
    metadata,
    Column("outlet", Text, primary_key=True),
    Column("split", Text, nullable=False),
)
