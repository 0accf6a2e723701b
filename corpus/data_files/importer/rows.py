"""Turns the rows of a data file into labelled articles. Nothing here touches the corpus."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol
from urllib.parse import urlsplit

from corpus.blacklist.sites import SiteList
from corpus.data_files.importer import columns as fields
from corpus.data_files.importer.dates import DateColumn, DateOrder
from corpus.data_files.importer.labels import LabelColumn
from corpus.data_files.reader import TableRow
from corpus.errors import NewssiftError
from corpus.records import Article, Label
from corpus.utils.unwrap import typed_url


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

    needs_text = True

    def __init__(self, table: Table, site_list: SiteList, options: ImportOptions) -> None:
        if options.label not in (None, "fake", "reputable", "none"):
            raise NewssiftError(f"A label is fake, reputable or none, not {options.label!r}.")
        self.withdraws_labels = options.label == "none"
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
        self._label_column = _label_column(tuple(table.columns))
        self._survey()

    def __iter__(self) -> Iterator[Labelled]:
        for row in self._table:
            result = row.problem or self._read(row)
            if isinstance(result, str):
                self.skipped[result] += 1
            else:
                yield result

    def _survey(self) -> None:
        columns = tuple(self._table.columns)
        for row in self._table:
            self.total += 1
            # JSON objects need not agree on their keys.
            if more := [
                name for name in row.cells.keys() - columns if name.replace("_", "") in fields.KNOWN_COLUMNS
            ]:
                self._label_column = _label_column(columns := (*columns, *sorted(more)))
            self._labels.note(fields.cell(row, self._label_column), row.line)
            self._dates.note(fields.value_of(row, "published"), row.line)
        if not self.total:
            raise NewssiftError(f"{self.name} has no rows.")
        if self.needs_text and not fields.columns_of("text", columns):
            named = ", ".join(name[:30] for name in columns[:12] if not name.startswith("column_"))
            found = f"Its columns are {named}." if named else "No header was found."
            raise NewssiftError(f"{self.name} has no column called text, content or body. {found}")
        if not self._whole_label:
            if not self._label_column:
                raise NewssiftError(
                    f"{self.name} has no column called label or fake. "
                    "Give the whole file one with --label fake, --label reputable or --label none."
                )
            self._labels.settle(self.name, self._label_column)
        self._dates.settle(self.name)

    def _read(self, row: TableRow) -> Labelled | str:
        """The row's article, or why it has none."""
        text = fields.text_of(row, "text")
        if self.needs_text and not text:
            return "no text"
        if len(text) > fields.MAX_TEXT_CHARACTERS:
            return f"longer than {fields.MAX_TEXT_CHARACTERS:,} characters"
        label = None if self._whole_label == "none" else self._whole_label
        if not self._whole_label:
            given = fields.cell(row, self._label_column)
            label = self._labels.read(given)
            if not label and (given is not None or (self.needs_text and not self._is_export)):
                return "no label" if given is None else "unknown label"
        published = fields.value_of(row, "published")
        published_at = None if published is None else self._dates.read(published)
        self.unreadable_dates += published is not None and not published_at
        url = typed_url(fields.text_of(row, "url"))
        article = Article(
            fields.line_of(row, "title"),
            text,
            url if url and not _is_home_page(url) else None,
            self._site_list.name_for(url, fields.line_of(row, "site"), only=self._is_export),
            authors=fields.line_of(row, "authors") or None,
            published_at=published_at,
            opted_out=fields.line_of(row, "opted_out").lower() in ("true", "1"),
        )
        return Labelled(article, label)


def _label_column(columns: tuple[str, ...]) -> str | None:
    """Only the best, since a second may use the same numbers for the opposite."""
    return next(iter(fields.columns_of("label", columns)), None)


def _is_home_page(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path == "/" and not parts.query
