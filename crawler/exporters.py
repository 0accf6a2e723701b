"""What `scrapy crawl news -O FILE` writes: every row of the run, in cells that no spreadsheet will run."""

import csv
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter

from corpus.articles.search import COLUMNS, Row, rows_by_id
from corpus.data_files.writers import spreadsheet_cell
from corpus.errors import NewssiftError
from corpus.utils.batches import batches

ROWS_AT_ONCE = 100


def require_writable(feeds: Iterable[object]) -> None:
    """Scrapy would find out only after the articles were stored, and still exit 0."""
    for path in (Path(str(uri)).absolute() for uri in feeds if ":" not in str(uri)):
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise NewssiftError(f"Cannot write {path}.")


class WholeRunExporter(FeedExporter):
    """Holds a first crawl's rows back until the model that it trains has scored them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._held: list[tuple[int, Row]] = []  # ids, with the fields that pipelines added

    async def item_scraped(self, item: Any, spider: Any) -> None:
        if spider.awaits_first_model:
            self._held.append((item["id"], {name: item[name] for name in item if name not in COLUMNS}))
        else:
            await super().item_scraped(item, spider)

    async def close_spider(self, spider: Any, reason: str = "") -> None:
        if not getattr(spider, "has_begun", False):  # the file may be another run's
            return
        await spider.closed(reason)
        for held in batches(self._held, ROWS_AT_ONCE):
            added = dict(held)
            with spider.context.db.read() as connection:
                rows = rows_by_id(connection, list(added))
            for row in rows:
                await super().item_scraped(row | added[row["id"]], spider)
        await super().close_spider(spider)


class SpreadsheetSafeExporter(CsvItemExporter):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, quoting=csv.QUOTE_NONNUMERIC, **options)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(value)
