"""How commands show tables and messages."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import click
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from corpus.data_files.writers import write_csv, write_jsonl
from corpus.utils.text import one_line, printable


def show_rows(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], output_format: str = "table", empty: str = ""
) -> None:
    """Write rows to standard output. In place of a table with no rows, say `empty`."""
    if output_format == "jsonl":
        write_jsonl(rows, columns, sys.stdout)
    elif output_format == "csv":
        write_csv(rows, columns, sys.stdout)
    elif cells := [[_cell(row[name]) for name in columns] for row in rows]:
        _show_table(columns, cells)
    elif empty:
        say(empty)


def say(message: str, *, aside: bool = False) -> None:
    """A line for people. An aside goes to standard error, which leaves standard output to the data."""
    click.echo(printable(message), err=aside)


def _show_table(columns: Sequence[str], cells: list[list[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, *values in zip(columns, *cells, strict=True):
        # Short columns stay whole, and the long ones share what is left.
        table.add_column(name, overflow="fold", no_wrap=max(map(len, values)) <= 16)
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return one_line(str(value))
