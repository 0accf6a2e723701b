"""Queues the URLs of a table that has no texts, for a crawl to fetch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice

from corpus.blacklist.sites import SiteList
from corpus.crawl_state.links import link_key
from corpus.data_files.importer import columns as fields
from corpus.data_files.importer.loader import ImportReport, file_origin
from corpus.data_files.importer.rows import ImportOptions, Labelled, LabelledRows, Table
from corpus.data_files.reader import HEAD_LINES, TableFile, TableRow
from corpus.data_files.url_lines import without_marks
from corpus.db.connection import Database
from corpus.history.queue import ROWS_AT_ONCE, PastLink, queue_imported
from corpus.records import Label
from corpus.utils.dates import now
from corpus.utils.text import printable
from corpus.utils.unwrap import typed_url


class LabelledUrls(LabelledRows):
    """Articles without a text. They need no label, and a URL that was given no scheme starts with `//`."""

    needs_text = False

    def __init__(self, table: Table, site_list: SiteList, options: ImportOptions) -> None:
        if not options.label and not fields.columns_of("label", tuple(table.columns)):
            options = replace(options, label="none")
        super().__init__(table, site_list, options)

    def _read(self, row: TableRow) -> Labelled | str:
        result = super()._read(row)
        if isinstance(result, str):
            return result
        if not result.article.url:
            return "no article's URL"
        if "://" not in fields.text_of(row, "url"):
            result.article.url = result.article.url.removeprefix("https:")
        return result


class UrlList:
    """A file with one URL a line, and no header."""

    def __init__(self, file: TableFile) -> None:
        self.name, self.columns, self._file = file.name, ["url"], file

    def __iter__(self) -> Iterator[TableRow]:
        for number, line in enumerate(self._file.lines(), 1):
            if typed := without_marks(printable(line)):
                yield TableRow(number, {"url": typed}, [typed])


def table_of_urls(table: Table) -> Table | None:
    """The table, if it has URLs and no texts."""
    if isinstance(table, TableFile) and table.format == "csv" and not table.header:
        lines = [row.cells["url"] for row in islice(UrlList(table), HEAD_LINES)]
        # With a separator in most lines it is a table that lacks its header.
        kinds = Counter(bool("/" in line and typed_url(line)) and not {*line} & {*",;\t| "} for line in lines)
        return UrlList(table) if kinds[True] >= max(1, kinds[False]) else None
    if not fields.columns_of("url", tuple(table.columns)) or any(
        fields.text_of(row, "text") for row in table
    ):
        return None
    return table


def queue_urls(
    db: Database, tables: Sequence[LabelledUrls], origin: str | None, report: ImportReport
) -> None:
    claims: dict[int, Label | None] = {}  # for each URL, in any spelling
    conflicts: set[int] = set()
    for table in tables:
        name = file_origin(origin or table.name)
        for batch in batched(table, ROWS_AT_ONCE):
            links: dict[int, PastLink] = {}
            new = 0
            for article, label in batch:
                url, date = re.sub("^//", "https://", str(article.url)), article.published_at
                key = link_key(url)
                if label and claims.get(key) not in (None, label):
                    conflicts.add(key)
                new += key not in claims
                claims[key] = None if key in conflicts else label or claims.get(key)
                links[key] = PastLink(
                    url, date, date or now(), name, claims[key], scheme_given=url == article.url
                )
            with db.write() as connection:
                stored, relabelled = queue_imported(connection, list(links.values()))
            report.queued += max(0, new - stored)
            report.duplicates += min(new, stored)
            report.relabelled += relabelled
            report.skipped += Counter({"repeated URL": len(batch) - new})
        report.skipped += table.skipped
        report.unreadable_dates += table.unreadable_dates
    report.conflicts += len(conflicts)
