"""What `scrapy crawl news -O FILE` writes: every row of the run, in cells that no spreadsheet will run."""

import csv
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter

from corpus.data_files.writers import spreadsheet_cell
from corpus.errors import NewssiftError


def require_writable(feeds: Iterable[object]) -> None:
    """Scrapy would find out only after the articles were stored, and still exit 0."""
    for path in (Path(str(uri)).absolute() for uri in feeds if ":" not in str(uri)):
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise NewssiftError(f"Cannot write {path}.")


class WholeRunExporter(FeedExporter):
    """Scrapy takes no more items once a signal or a limit stops it, and no later run would export them."""

    async def close_spider(self, spider: Any, reason: str = "") -> None:
        if not getattr(spider, "has_begun", False):  # the file may be another run's
            return
        async for item in spider.last_items(reason):
            await self.item_scraped(item, spider)
        await super().close_spider(spider)


class SpreadsheetSafeExporter(CsvItemExporter):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, quoting=csv.QUOTE_NONNUMERIC, **options)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(value)
