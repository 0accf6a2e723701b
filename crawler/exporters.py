"""What `scrapy crawl news -O FILE` writes: every row of the run, in cells that no spreadsheet will run."""

import csv
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import batched
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from corpus.articles.search import COLUMNS, Row, rows_by_id
from corpus.blacklist.sites import without_password
from corpus.data_files.writers import spreadsheet_cell
from corpus.errors import NewssiftError

ROWS_AT_ONCE = 100


class WholeRunExporter(FeedExporter):
    """Holds a first crawl's rows back until the model that it trains has scored them, and keeps its faults.

    Scrapy would log a failed write for each row, and exit 0.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._held: list[tuple[int, Row]] = []  # ids, with the fields that pipelines added
        self._fault: str | None = None
        self._is_finished = False

    async def item_scraped(self, item: Any, spider: Any) -> None:
        if spider.awaits_first_model:
            self._held.append((item["id"], {name: item[name] for name in item if name not in COLUMNS}))
        else:
            await self._export(item, spider)

    async def close_spider(self, spider: Any, reason: str = "") -> None:
        if getattr(spider, "has_begun", False):  # or else the file may be another run's
            await spider.closed(reason)
            await self.finish(spider)

    async def finish(self, spider: Any) -> None:
        """Write what is held, and close the files."""
        if self._is_finished:
            return
        self._is_finished = True
        for held in batched(self._held, ROWS_AT_ONCE):
            added = dict(held)
            with spider.context.db.read() as connection:
                rows = rows_by_id(connection, list(added))
            for row in rows:
                await self._export(row | added[row["id"]], spider)
        await super().close_spider(spider)

    def require_whole(self) -> None:
        stats = self.crawler.stats.get_stats()
        if self._fault or any(name.startswith("feedexport/failed_count") for name in stats):
            names = ", ".join(map(without_password, self.feeds))
            raise NewssiftError(
                f"Cannot write {names}: {self._fault or 'see the log'}. "
                "The articles are stored, and `newssift export` writes them."
            )

    async def _export(self, item: Any, spider: Any) -> None:
        if not self._fault:
            with self._keeping_fault():
                await super().item_scraped(item, spider)

    async def _close_slot(self, slot: FeedSlot, spider: Any) -> None:
        with self._keeping_fault():
            if not self._fault:
                await slot.finish_exporting()
                if slot.file:
                    slot.file.flush()
                await super()._close_slot(slot, spider)
        if self._fault and slot.file:
            with suppress(OSError):
                slot.file.close()
            _drop_half_row(getattr(slot.storage, "path", None))

    @contextmanager
    def _keeping_fault(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # of any storage, or of a field that a pipeline added
            self._fault = getattr(error, "strerror", None) or repr(error)


def checked_exporter(crawler: Crawler) -> WholeRunExporter | None:
    """Refuses a file that cannot be written. Scrapy would find out only after the articles were stored."""
    feeds = crawler.settings.getdict("FEEDS")
    for path in (Path(str(uri)).absolute() for uri in feeds if ":" not in str(uri)):
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise NewssiftError(f"Cannot write {path}.")
    exporter = crawler.get_extension(WholeRunExporter)
    if feeds and not crawler.get_extension(FeedExporter):
        raise NewssiftError("The export cannot be written, for the reason that Scrapy has logged.")
    return exporter


def _drop_half_row(path: str | None) -> None:
    """The next run's first row would be appended to it."""
    if path and Path(path).is_file():
        with suppress(OSError, ValueError), Path(path).open("r+b") as file:
            with mmap(file.fileno(), 0, access=ACCESS_READ) as content:
                end = content.rfind(b"\n") + 1
            file.truncate(end)


class SpreadsheetSafeExporter(CsvItemExporter):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, quoting=csv.QUOTE_NONNUMERIC, **options)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(value)
