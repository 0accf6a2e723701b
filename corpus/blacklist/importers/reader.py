"""Reads other people's lists of sites: tables, hosts files, plain domains and OPML."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from corpus.blacklist.editor import Change
from corpus.blacklist.importers.filters import Condition, deciding_column
from corpus.blacklist.importers.hosts_file import is_plain_list, line_rows
from corpus.blacklist.importers.opml import read_subscriptions
from corpus.blacklist.importers.ratings import OBJECTIONS, Cells, Column, Rating, SiteRow, ratings_in
from corpus.blacklist.known_hosts import is_domain, is_shared
from corpus.blacklist.sites import Address, Section, Site, without_password
from corpus.data_files.reader import TableFile, is_packed, normal_name
from corpus.errors import NewssiftError
from corpus.utils.encoding import read_text
from corpus.utils.text import did_you_mean, one_line, printable
from corpus.utils.urls import host_of

MAX_MEGABYTES = 20  # the largest public ratings have under 1
MAX_ROWS = 100_000  # and some 12,000 rows
MAX_OPINIONS = 4  # columns of a row, or rows of a site; further ones are mostly the parts of a score
SITE_COLUMNS = ("domain", "domains", "domain_name", "site", "sites", "host", "hostname", "website", "url")
OTHER_COLUMNS = ("type", "category", "label", "rating", "score", "name", "note", "notes")

_HOME_PAGE = re.compile(r"/(?:index|default|home)\.(?:html?|php|aspx?)$")


class Edition(NamedTuple):
    sites: list[Site]  # that fit the section
    skipped: list[Change]
    opinions: dict[str, str]  # of every site that the file names


def read_sites(
    path: Path, section: Section, where: Sequence[str] = (), column: str | None = None, all_rows: bool = False
) -> Edition:
    """Unless `all_rows`, a site that the file calls satire, or rates against the label, is skipped."""
    text = _text_of(path)
    if text is not None and re.search(r"<opml\b", text, re.IGNORECASE):
        rows = _within_limit(_opml_rows(text, path.name, section), path)
    elif text is not None and not (where or column) and is_plain_list(lines := text.splitlines()):
        rows = _within_limit(line_rows(lines), path)
    else:
        rows, where, column = _table_rows(path, section, where, column, all_rows), (), None
    if where or column:
        raise NewssiftError(f"{path.name} is not a table, so it has no columns to choose from.")
    picked = [row for row in rows if row.is_picked]
    sites, skipped = _sites_and_skipped(
        picked, path.name, section, set() if all_rows else OBJECTIONS[section]
    )
    if not any(row.feed or Address.parse(row.typed) for row in picked):
        raise NewssiftError(f"{path.name} names no sites. It can be a table, a hosts file, domains or OPML.")
    return Edition(sites, skipped, _opinions(rows, section))


def _opinions(rows: list[SiteRow], section: Section) -> dict[str, str]:
    said: dict[str, set[str]] = defaultdict(set)  # a site may have several rows
    for row in rows:
        if row.opinion is not None and isinstance(
            site := _site_of(replace(row, problem=None), section), Site
        ):
            said[site.name].add(one_line(row.opinion))
    return {name: " / ".join(sorted(each - {""})[:MAX_OPINIONS]) or "listed" for name, each in said.items()}


def _text_of(path: Path) -> str | None:
    """None for a packed file, which only a table can be."""
    with path.open("rb") as file:
        return None if is_packed(file.peek()) else read_text(file, path.name, MAX_MEGABYTES)


def _within_limit[T](rows: Iterable[T], path: Path) -> list[T]:
    taken = list(islice(rows, MAX_ROWS + 1))
    if len(taken) > MAX_ROWS:
        raise NewssiftError(f"{path.name} has more rows than the limit of {MAX_ROWS:,}.")
    return taken


def _sites_and_skipped(
    rows: list[SiteRow], file: str, section: Section, objections: set[Rating]
) -> tuple[list[Site], list[Change]]:
    read = [(row, _site_of(row, section)) for row in rows]
    ratings: dict[str, set[Rating]] = defaultdict(set)  # a site may have several rows
    for row, site in read:
        if isinstance(site, Site):
            ratings[site.name] |= row.ratings
    sites, skipped = [], []
    for row, site in read:
        if isinstance(site, str):
            skipped.append(Change(without_password(row.typed), "skipped", f"line {row.line}: {site}"))
        elif against := ratings[site.name] & objections:
            cause = f"the file calls it {' and '.join(sorted(against))}"
            skipped.append(Change(site.name, "skipped", f"line {row.line}: {cause}"))
        else:
            site.note = printable(f"from {file}" + (f" ({row.remark[:200]})" if row.remark else ""))
            sites.append(site)
    return sites, skipped


def _site_of(row: SiteRow, section: Section) -> Site | str:
    """A row's site, or why it has none."""
    address = None if row.problem else Address.parse(_HOME_PAGE.sub("", row.typed))
    if not address:
        return row.problem or "not a domain or an HTTP(S) URL"
    if not all(is_domain(host_of(each.url)) for each in (address, row.feed) if each):
        # Listing a private address lets the crawl reach it.
        return "an IP address or a local name, which only `add` will list"
    only = not row.whole_host or is_shared(address.site_name())
    if only and urlsplit(address.url).query:
        return "the part after its ? cannot be a site of its own"
    if is_shared(name := address.site_name(only)):
        return "it hosts many publishers"
    return Site(name, section, [address], feeds=[row.feed] if row.feed else [])


def _opml_rows(text: str, file: str, section: Section) -> Iterator[SiteRow]:
    for feed in read_subscriptions(text, file):
        # Following an outlet's section vouches for the outlet, but blame must not spread so.
        whole_host = section != "fake"
        problem = None if feed.home else "a feed service's address names no site; use `add SITE --feed URL`"
        typed = feed.home or str(feed.address)
        if feed.home and whole_host and feed.guessed and not is_shared(host := typed.partition("/")[0]):
            typed = host
        ratings = {rating for folder in feed.folders for rating in ratings_in(folder)}
        remark = "site told from its feed" if feed.guessed else ""
        opinion = None if problem else ", ".join(sorted(ratings))
        yield SiteRow(feed.line, typed, ratings, remark, feed.address, whole_host, problem, opinion)


def _table_rows(
    path: Path, section: Section, where: Sequence[str], column: str | None, all_rows: bool
) -> list[SiteRow]:
    table = TableFile(path, (*SITE_COLUMNS, *OTHER_COLUMNS))
    if not table.header and (header := _unknown_header(table)):
        table = TableFile(path, header)
    lines, cells, unreadable = [], [], []
    for read in _within_limit(table, path):
        if read.problem:
            unreadable.append(SiteRow(read.line, next(iter(read.raw), ""), problem=read.problem))
        else:
            lines.append(read.line)
            cells.append({name: "" if value is None else str(value) for name, value in read.cells.items()})
    if not cells:
        return unreadable
    columns = {name: Column(name, cells) for name in table.columns}
    site_column = normal_name(column) if column else _site_column(table.columns, cells)
    if site_column not in columns:
        raise NewssiftError(f"There is no column {column!r}. {did_you_mean(site_column, columns)}")
    others = [each for name, each in columns.items() if name != site_column]
    conditions = [Condition.parse(typed, columns) for typed in where]
    deciding = (
        None if section == "watch" or all_rows else deciding_column(path.name, others, conditions, section)
    )
    quoted = [c.name for c in others if c.is_understood or any(c is each.column for each in conditions)]
    stated = ([c for c in others if c.states_opinion] or [c for c in others if c.may_rate])[:MAX_OPINIONS]
    stated.sort(key=lambda each: each.name)  # an edition may put its columns in another order
    rows = []
    for line, given in zip(lines, cells, strict=True):
        ratings = {rating for other in others for rating in other.rate(given)}
        remark = "; ".join(f"{name} {given[name]}" for name in quoted if given.get(name))
        row = SiteRow(line, given.get(site_column, ""), ratings, remark)
        row.opinion = "; ".join(filter(None, (each.opinion(given) for each in stated)))
        row.is_picked = all(condition.passes(given) for condition in conditions)
        if deciding and not deciding.understands(given):
            row.problem = (
                f"its {deciding.name} is {given.get(deciding.name, '')[:40]!r}, which may not be {section}"
            )
        rows.append(row)
    if not any(row.is_picked for row in rows):
        found = "; ".join(condition.column.describe() for condition in conditions)
        raise NewssiftError(f"No row of {path.name} passes the filter: {found}.")
    return rows + unreadable


def _unknown_header(table: TableFile) -> list[str]:
    """The last row above the first that names a site."""
    above: list[str] = []
    for row in table:
        if any(Address.parse(str(cell)) for cell in row.cells.values()):
            break
        above = [str(cell) for cell in row.cells.values() if cell]
    return above


def _site_column(names: Sequence[str], rows: Sequence[Cells]) -> str:
    """Of the columns that hold addresses, one that is named for them, or else the one with most hosts."""
    sample = rows[:200]

    def fit(name: str) -> tuple[bool, bool, int]:
        hosts = [address.site_name() for row in sample if (address := Address.parse(row.get(name, "")))]
        return len(hosts) > len(sample) / 2, name in SITE_COLUMNS and bool(hosts), len(set(hosts))

    return max(names, key=fit)
