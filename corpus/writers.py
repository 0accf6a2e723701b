"""Streams rows as JSON Lines, or as CSV that is safe to open in a spreadsheet."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_jsonl(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], file: TextIO) -> None:
    for row in rows:
        # Escaped to ASCII, so that no terminal code or Unicode line break in a text is written raw.
        file.write(json.dumps({name: row[name] for name in columns}, default=datetime.isoformat) + "\n")


def write_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], file: TextIO) -> None:
    # Quoting all text keeps a cell whole in spreadsheets that split at semicolons.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([spreadsheet_cell(row[name]) for name in columns] for row in rows)


def spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
