"""Opens the tables of one import, and tells those of articles from those of URLs and of sources' labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from corpus.blacklist.sites import SiteList
from corpus.data_files.importer.columns import KNOWN_COLUMNS, columns_of
from corpus.data_files.importer.rows import ImportOptions, LabelledRows, Table
from corpus.data_files.importer.sources import SourcedTable, SourceLabels, is_nela, rates_sources
from corpus.data_files.importer.urls import LabelledUrls, table_of_urls
from corpus.data_files.reader import TableFile
from corpus.data_files.sqlite_table import SqliteTable, is_sqlite
from corpus.errors import NewssiftError


class Surveyed(NamedTuple):
    articles: list[LabelledRows]
    urls: list[LabelledUrls]
    notes: list[str]


def open_tables(path: Path) -> list[Table]:
    """A folder stands for the JSON files in it, of which NELA-GT has one for each source."""
    if not path.is_dir():
        return [SqliteTable(path) if is_sqlite(path) else TableFile(path, KNOWN_COLUMNS)]
    files = sorted(file for file in path.rglob("*.json") if not file.name.startswith("."))
    tables = [TableFile(file, KNOWN_COLUMNS) for file in files]
    for table in tables:
        table.name = f"{path.resolve().name}/{table.name}"
    if not (nela := [table for table in tables if is_nela(table)]):
        raise NewssiftError(f"{path} is a folder without NELA-GT's JSON files. Name the files to import.")
    return [*nela]


def survey(tables: Sequence[Table], site_list: SiteList, options: ImportOptions) -> Surveyed:
    """Reads every table through, and raises if one is refused."""
    ratings, others = (
        [table for table in tables if rates_sources(table) is wanted] for wanted in (True, False)
    )
    if ratings and (len(ratings) > 1 or not any("source" in table.columns for table in others)):
        raise NewssiftError(
            f"{ratings[-1].name} labels sources, and has no articles. Name one such table beside "
            "articles that have a column called source, or list its sites with `newssift blacklist import`."
        )
    has_nela = any(map(is_nela, others))
    labels = SourceLabels(ratings[0], options, has_nela) if ratings and not options.label else None
    surveyed = Surveyed([], [], [labels.note] if labels and labels.note else [])
    for table in others:
        if has_nela and isinstance(table, TableFile) and table.format == "array" and not table.columns:
            continue  # a source that published nothing
        has_labels = bool(columns_of("label", tuple(table.columns)))
        if is_nela(table) and not (labels or options.label or has_labels):
            raise NewssiftError(
                f"{table.name} is NELA-GT, whose labels are in a file of their own. "
                "Name its labels.csv too, with the columns source and label, or give --label none."
            )
        own_labels = labels if "source" in table.columns and not has_labels else None
        if own_labels or is_nela(table):
            table = SourcedTable(table, own_labels, site_list)
        own_options = ImportOptions(date_order=options.date_order) if own_labels else options
        if urls := table_of_urls(table):
            surveyed.urls.append(LabelledUrls(urls, site_list, own_options))
        else:
            surveyed.articles.append(LabelledRows(table, site_list, own_options))
    return surveyed
