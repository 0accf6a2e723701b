"""Finds an article's fields in a table's row, so that `import` and `check` read a file alike."""

import re
from functools import lru_cache

from corpus.data_files.importer.labels import FAKE_COLUMNS, REPUTABLE_COLUMNS
from corpus.data_files.reader import TableRow
from corpus.utils.text import one_line, printable

MAX_TEXT_CHARACTERS = 1_000_000  # a long novel; PostgreSQL's full-text index stops near here too
MAX_LINE_CHARACTERS = 2000  # of a title or byline

# The names under which the well-known sets give each field, best first.
FIELDS = {
    "text": "text content body article article_text body_text full_text main_text news_text "
    "article_content news",
    "title": "title headline article_title news_title heading",
    "label": " ".join(("label", *FAKE_COLUMNS, *REPUTABLE_COLUMNS, "is_fake labels class target type")),
    "url": "url link article_url news_url canonical_link",
    "site": "site domain source_domain site_url website source publisher publication outlet",
    "published": "published_at published date publish_date published_date date_published publication_date "
    "date_publish pub_date timestamp",
    "authors": "authors author byline",
    "opted_out": "opted_out",
}
_NAMES = [name for names in FIELDS.values() for name in names.split()]
KNOWN_COLUMNS = {*_NAMES, *(name.replace("_", "") for name in _NAMES)}

_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_GAPS = {"", "nan", "none", "null", "n/a", "na", "#n/a", "\\n", "-", "[]"}  # as programs spell them


@lru_cache(maxsize=512)
def columns_of(field: str, columns: tuple[str, ...]) -> list[str]:
    """Those of the columns that may hold a field, best first."""
    joined = {column.replace("_", ""): column for column in reversed(columns)}
    return [joined[name] for name in dict.fromkeys(FIELDS[field].replace("_", "").split()) if name in joined]


def cell(row: TableRow, column: str | None) -> object:
    """None for a gap."""
    value = row.cells.get(column or "")
    return None if value is None or str(value)[:5].lower() in _GAPS else value


def value_of(row: TableRow, field: str) -> object:
    values = (cell(row, column) for column in columns_of(field, tuple(row.cells)))
    return next((value for value in values if value is not None), None)


def text_of(row: TableRow, field: str, joiner: str = "\n") -> str:
    """A field as printable lines, none of them blank."""
    value = value_of(row, field)
    if isinstance(value, list):  # of paragraphs or authors
        value = joiner.join(part for part in value if isinstance(part, str))
    if value is None or isinstance(value, dict):
        return ""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    lines = map(str.strip, printable(_LINE_END.sub("\n", text)).split("\n"))
    return "\n".join(filter(None, lines))


def line_of(row: TableRow, field: str) -> str:
    return one_line(text_of(row, field, "; "))[:MAX_LINE_CHARACTERS]
