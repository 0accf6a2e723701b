"""`scrapy crawl news -O articles.csv` writes cells that a spreadsheet will not run."""

import csv
from typing import Any

from scrapy.exporters import CsvItemExporter

from corpus.data_files.writers import spreadsheet_cell


class SpreadsheetSafeExporter(CsvItemExporter):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, quoting=csv.QUOTE_NONNUMERIC, **options)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(value)
