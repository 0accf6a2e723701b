"""What `scrapy crawl news -O FILE` writes: every row of the run, in cells that no spreadsheet will run."""

import csv
from typing import Any

from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter

from corpus.data_files.writers import spreadsheet_cell


class WholeRunExporter(FeedExporter):
    """Scrapy takes no more items once a signal or a limit stops it, and no later run would export them."""

    async def close_spider(self, spider: Any, reason: str = "") -> None:
        async for item in spider.last_items(reason):
            await self.item_scraped(item, spider)
        await super().close_spider(spider)


class SpreadsheetSafeExporter(CsvItemExporter):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, quoting=csv.QUOTE_NONNUMERIC, **options)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(value)
