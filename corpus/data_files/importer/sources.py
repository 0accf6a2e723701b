"""Reads sets, such as NELA-GT, whose articles name a source and whose labels are in a table of sources."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corpus.blacklist.known_hosts import HOSTS, is_among
from corpus.blacklist.outlets import outlet_of
from corpus.blacklist.sites import Address, SiteList
from corpus.data_files.importer import columns as fields
from corpus.data_files.importer.labels import LabelColumn
from corpus.data_files.importer.rows import ImportOptions, Table
from corpus.data_files.reader import TableRow
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.unwrap import typed_url
from corpus.utils.urls import host_of

LABEL_COLUMNS = ("aggregated_label", "label")
UNRATED = "its source is mixed or unrated"
# NELA-GT's editions differ on whether 1 or 2 is unreliable. These sources are so in all of them.
_ALWAYS_UNRELIABLE = ("infowars", "naturalnews", "thegatewaypundit", "newswars", "prisonplanet")
_MASK = re.compile(r"(?<!\S)@(?: @)+(?!\S) ?")  # in place of seven tokens in every hundred


def is_nela(table: Table) -> bool:
    return {"source", "content"} <= {*table.columns} and not {"published_utc", "collection_utc"}.isdisjoint(
        table.columns
    )


def rates_sources(table: Table) -> bool:
    columns = tuple(table.columns)
    has_articles = fields.columns_of("text", columns) or fields.columns_of("url", columns)
    return "source" in columns and not has_articles and not {*LABEL_COLUMNS}.isdisjoint(columns)


class SourceLabels:
    """`note` says how NELA-GT's numbers were read, if the options do not say."""

    def __init__(self, table: Table, options: ImportOptions, for_nela: bool) -> None:
        column = next(name for name in LABEL_COLUMNS if name in table.columns)
        rows = [(_key(row), fields.cell(row, column), row.line) for row in table]
        self.note = ""
        if for_nela and not options.reputable_values:
            fake = options.fake_values or [_unreliable_code(table.name, column, {s: v for s, v, _ in rows})]
            options = replace(options, fake_values=fake, reputable_values=[0])
            self.note = f"{table.name}: 0 was read as reputable, and {' and '.join(map(str, fake))} as fake."
        reader = LabelColumn(options.fake_values, options.reputable_values)
        for _, value, line in rows:
            reader.note(value, line)
        reader.settle(table.name, column)
        self.labels: dict[str, Label | None] = {}
        for source, value, line in rows:
            if source and self.labels.setdefault(source, reader.read(value)) != reader.read(value):
                raise NewssiftError(f"{table.name}, line {line}: {source[:40]!r} has two labels.")


class SourcedTable:
    """A table's rows with their source's site and label, and NELA-GT's without its masks."""

    def __init__(self, table: Table, labels: SourceLabels | None, site_list: SiteList) -> None:
        self.name, self._table, self._labels, self._is_nela = table.name, table, labels, is_nela(table)
        self.columns = [*table.columns, *["label"] * bool(labels)]
        hosts: dict[str, Counter[str]] = defaultdict(Counter)
        for row in table:
            counts = hosts[_key(row)]
            if url := _own_url(row):
                counts[Address(url).site_name()] += 1
        if labels and hosts and labels.labels.keys().isdisjoint(hosts) and len(hosts) > 1:
            raise NewssiftError(f"The table of labels names none of the sources in {self.name}.")
        self._sites = {
            source: counts.most_common(1)[0][0] if counts else _listed_as(source, site_list)
            for source, counts in hosts.items()
            if source
        }

    def __iter__(self) -> Iterator[TableRow]:
        for row in self._table:
            source, cells = _key(row), row.cells | {"url": _own_url(row)}
            if site := self._sites.get(source):
                cells["site"] = site
            if self._is_nela:  # its `published` is as each feed spelled it, and its `date` that of collection
                cells["published_at"] = cells.get("published_utc") or cells.get("date")
                cells["content"] = _MASK.sub("", fields.text_of(row, "text"))
            if self._labels:
                cells["label"] = self._labels.labels.get(source)
            is_unrated = self._labels and not cells["label"]
            yield row._replace(cells=cells, problem=row.problem or (UNRATED if is_unrated else None))


def _key(row: TableRow) -> str:
    return _letters(str(row.cells.get("source") or ""))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _own_url(row: TableRow) -> str | None:
    """A feed service's link would put many sources on one site."""
    url = typed_url(fields.text_of(row, "url"))
    return url if url and not is_among(host_of(url), HOSTS["feed_services"]) else None


def _listed_as(source: str, site_list: SiteList) -> str | None:
    """The one listed site whose domain is the source's name."""
    names = [
        name
        for name in site_list.sites
        if _letters(name.partition(".")[0]).removeprefix("the") == source.removeprefix("the")
        and outlet_of(name) == name
    ]
    return names[0] if len(names) == 1 else None


def _unreliable_code(name: str, column: str, codes: dict[str, object]) -> str:
    shown = {str(codes.get(source)).removesuffix(".0") for source in _ALWAYS_UNRELIABLE} & {"1", "2"}
    if len(shown) > 1:
        raise NewssiftError(
            f"{name}: editions differ on whether 1 or 2 is unreliable. Say which with --fake-value."
        )
    # 2019's edition has `aggregated_label`. The later ones' manual gives 1.
    return shown.pop() if shown else "2" if column == "aggregated_label" else "1"
