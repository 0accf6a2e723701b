"""The tables of the history crawl. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Integer, Table, Text

from corpus.db.schema import Int64, UtcTime, metadata

# The past articles and imported URLs that are not stored yet. In `links`, the hourly crawl would take them
# whatever their date, expire them, and pass over unlisted sites.
history_links = Table(
    "history_links",
    metadata,
    Column("imported", Boolean, primary_key=True),
    Column("scope", Text, primary_key=True),  # a site's name or one of its `also`; if imported, the host
    Column("key", Int64, primary_key=True, autoincrement=False),  # as in `links`
    Column("url", Text, nullable=False),
    Column("earliest", UtcTime),  # the bounds of its date of publication, which are equal if that is known
    Column("latest", UtcTime, nullable=False),
    Column("origin", Text),  # of an imported one
    Column("label", Text),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("rejection", Text),  # by the site
    Column("captured_at", UtcTime),  # first, by the Wayback Machine
    Column("captured_url", Text),  # as the archive spells it
    Column("archive_rejection", Text),
    Column("scheme_given", Boolean, nullable=False),  # or else HTTPS may give way to HTTP
)
# How far an unfinished command has read each list of articles.
history_checkpoints = Table(
    "history_checkpoints",
    metadata,
    Column("job", Text, primary_key=True),  # its dates
    Column("scope", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("position", JSON, nullable=False),
)
# The hosts that each running `scrapy crawl news` is asking.
busy_hosts = Table(
    "busy_hosts",
    metadata,
    Column("process", Text, primary_key=True),
    Column("hosts", JSON, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)
