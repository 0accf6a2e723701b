"""Turns the rows of a data file into labelled articles. Nothing here touches the corpus."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol
from urllib.parse import urlsplit

from corpus.data_files.date_columns import DateColumn, DateOrder
from corpus.data_files.label_columns import FAKE_COLUMNS, REPUTABLE_COLUMNS, LabelColumn
from corpus.data_files.tables import TableRow
from corpus.errors import NewssiftError
from corpus.records import Article, Label
from corpus.sites import Address, SiteList
from corpus.text import printable

MAX_TEXT_CHARACTERS = 1_000_000  # a long novel; PostgreSQL's full-text index stops near here too
MAX_FIELD_CHARACTERS = 2000  # of a title or byline
MAX_SITE_CHARACTERS = 253  # as for a host name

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
_ARCHIVED = re.compile(r"^https?://web\.archive\.org/web/\d+[a-z_]*/(?=.)")
_NOTHING = {"", "nan", "none", "null", "n/a", "na", "#n/a", "\\n", "-", "[]"}  # how programs spell a gap


class Table(Protocol):
    name: str
    columns: list[str]

    def __iter__(self) -> Iterator[TableRow]: ...


@dataclass(frozen=True)
class ImportOptions:
    label: Label | Literal["none"] | None = None  # for every row, whatever the file says
    fake_values: Collection[object] = ()
    reputable_values: Collection[object] = ()
    date_order: DateOrder | None = None


class Labelled(NamedTuple):
    article: Article
    label: Label | None


class LabelledRows:
    """A table's articles, without their language. Making it reads the table once, to refuse it early."""

    def __init__(self, table: Table, site_list: SiteList, options: ImportOptions) -> None:
        if options.label not in (None, "fake", "reputable", "none"):
            raise NewssiftError(f"A label is fake, reputable or none, not {options.label!r}.")
        if options.date_order not in (None, "dmy", "mdy"):
            raise NewssiftError(f"A date order is dmy or mdy, not {options.date_order!r}.")
        self.name = table.name
        self.total = 0
        self.skipped: Counter[str] = Counter()
        self.unreadable_dates = 0
        self._table, self._site_list, self._whole_label = table, site_list, options.label
        self._labels = LabelColumn(options.fake_values, options.reputable_values)
        self._dates = DateColumn(options.date_order)
        self._is_export = "label_source" in table.columns and "story_id" in table.columns
        self._columns: dict[str, list[str]] = {}
        self._survey()

    def __iter__(self) -> Iterator[Labelled]:
        for row in self._table:
            result = row.problem or self._read(row)
            if isinstance(result, str):
                self.skipped[result] += 1
            else:
                yield result

    def _survey(self) -> None:
        columns = list(self._table.columns)
        self._find_fields(columns)
        for row in self._table:
            self.total += 1
            if row.cells.keys() - columns:  # JSON objects need not agree on their keys
                columns += [name for name in row.cells if name.replace("_", "") in KNOWN_COLUMNS]
                self._find_fields(columns := list(dict.fromkeys(columns)))
            self._labels.note(self._value(row, "label"), row.line)
            self._dates.note(self._value(row, "published"), row.line)
        if not self.total:
            raise NewssiftError(f"{self.name} has no rows.")
        if not self._columns["text"]:
            named = ", ".join(name[:30] for name in columns[:12] if not name.startswith("column_"))
            found = f"Its columns are {named}." if named else "No header was found."
            raise NewssiftError(f"{self.name} has no column called text, content or body. {found}")
        if not self._whole_label:
            if not self._columns["label"]:
                raise NewssiftError(
                    f"{self.name} has no column called label or fake. "
                    "Give the whole file one with --label fake, --label reputable or --label none."
                )
            self._labels.settle(self.name, self._columns["label"][0])
        self._dates.settle(self.name)

    def _find_fields(self, columns: list[str]) -> None:
        joined = {column.replace("_", ""): column for column in reversed(columns)}
        for field, names in FIELDS.items():
            found = [joined[name] for name in names.replace("_", "").split() if name in joined]
            # A second label column may use the same numbers for the opposite.
            self._columns[field] = found[:1] if field == "label" else found

    def _value(self, row: TableRow, field: str) -> object:
        for column in self._columns[field]:
            value = row.cells.get(column)
            # Only a short value is worth comparing.
            if value is not None and (len(text := str(value)) > 4 or text.lower() not in _NOTHING):
                return value
        return None

    def _read(self, row: TableRow) -> Labelled | str:
        """The row's article, or why it has none."""
        text = _plain(self._value(row, "text"), "\n")
        if not text:
            return "no text"
        if len(text) > MAX_TEXT_CHARACTERS:
            return f"longer than {MAX_TEXT_CHARACTERS:,} characters"
        label = None if self._whole_label == "none" else self._whole_label
        if not self._whole_label:
            given = self._value(row, "label")
            label = self._labels.read(given)
            if not label and (given is not None or not self._is_export):
                return "no label" if given is None else "unknown label"
        published = self._value(row, "published")
        published_at = None if published is None else self._dates.read(published)
        self.unreadable_dates += published is not None and not published_at
        url, site = self._place(self._line(row, "url"), self._line(row, "site"))
        article = Article(
            self._line(row, "title"),
            text,
            url,
            site,
            authors=self._line(row, "authors") or None,
            published_at=published_at,
            opted_out=self._line(row, "opted_out").lower() in ("true", "1"),
        )
        return Labelled(article, label)

    def _line(self, row: TableRow, field: str) -> str:
        return " ".join(_plain(self._value(row, field), "; ").split())[:MAX_FIELD_CHARACTERS]

    def _place(self, typed_url: str, typed_site: str) -> tuple[str | None, str | None]:
        """An article's URL and the name of its site."""
        page = Address.parse(_ARCHIVED.sub("", typed_url).replace(" ", "%20")) if typed_url else None
        named = Address.parse(typed_site) if typed_site else None
        url = page.url if page and (urlsplit(page.url).path != "/" or urlsplit(page.url).query) else None
        for address in filter(None, (page, named)):
            if listed := self._site_list.find(address.url):
                return url, listed.name
        if address_ := named or page:
            return url, address_.site_name(only=self._is_export and named is not None)
        return None, typed_site.lower()[:MAX_SITE_CHARACTERS] or None  # an outlet's name, such as "Reuters"


def _plain(value: object, joiner: str) -> str:
    if isinstance(value, list):  # of paragraphs or authors
        value = joiner.join(part for part in value if isinstance(part, str))
    if value is None or isinstance(value, dict):
        return ""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    lines = map(str.strip, printable(_LINE_END.sub("\n", text)).split("\n"))
    return "\n".join(filter(None, lines))
