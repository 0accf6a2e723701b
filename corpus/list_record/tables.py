"""The tables of how the list came to be. A change here needs a migration."""

from sqlalchemy import Column, Table, Text

from corpus.db.schema import Int64, UtcTime, metadata

list_changes = Table(
    "list_changes",
    metadata,
    Column("id", Int64, primary_key=True),
    Column("site", Text, nullable=False, index=True),
    Column("changed_at", UtcTime, nullable=False),
    Column("change", Text, nullable=False),
    Column("section", Text),  # after the change
    Column("detail", Text, nullable=False),
    Column("note", Text),
    Column("made_by", Text),
)

# What each imported list says of each site that it names, and what its earlier editions said.
ratings = Table(
    "ratings",
    metadata,
    Column("id", Int64, primary_key=True),
    Column("site", Text, nullable=False, index=True),
    Column("rater", Text, nullable=False, index=True),
    Column("rating", Text, nullable=False),
    Column("imported_at", UtcTime, nullable=False),
    Column("withdrawn_at", UtcTime),
)
