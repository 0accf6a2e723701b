"""Writes the fake sites for blockers and for other people. Only names and dates go out."""

import io
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Literal, NamedTuple
from urllib.parse import quote

from corpus.blacklist.known_hosts import is_among, is_domain
from corpus.blacklist.outlets import outlet_of
from corpus.blacklist.sites import SiteList, covering_names, host_part
from corpus.data_files.writers import write_csv
from corpus.utils.dates import now

ListFormat = Literal["hosts", "adblock", "ublacklist", "csv"]

TITLE = "Sites listed as fake, exported by newssift"
# Endings for private networks: those of RFC 6762 and its appendix G, and RFC 8375.
_PRIVATE_ENDINGS = ("local", "intranet", "internal", "private", "corp", "home", "lan", "home.arpa")


class ExportedList(NamedTuple):
    text: str
    sites: int  # counting each of a site's domains
    left_out: dict[str, str]  # why, by name


def export_fake_sites(site_list: SiteList, since: Mapping[str, datetime], form: ListFormat) -> ExportedList:
    fake = sorted(name for name, site in site_list.scopes.items() if site.label == "fake")
    left_out = {name: cause for name in fake if (cause := _why_left_out(name, form))}
    names = [name for name in fake if name not in left_out]
    if form == "csv":
        dates = [f"{since[site_list.scopes[name].name]:%Y-%m-%d}" for name in names]
        rows = [
            {"site": n, "label": "fake", "listed_since": day} for n, day in zip(names, dates, strict=True)
        ]
        write_csv(rows, ("site", "label", "listed_since"), table := io.StringIO())
        return ExportedList(table.getvalue(), len(names), left_out)
    # A rule covers subdomains and paths, of which some may be listed under another section.
    blocked = set(names)
    exceptions = sorted(
        name
        for name, site in site_list.scopes.items()
        if site.label != "fake" and not blocked.isdisjoint(covering_names(name))
    )
    lines = {"hosts": _hosts, "adblock": _adblock, "ublacklist": _ublacklist}[form](names, exceptions)
    return ExportedList("".join(f"{line}\n" for line in lines), len(names), left_out)


def _why_left_out(name: str, form: ListFormat) -> str | None:
    if not is_domain(host_part(name)) or is_among(host_part(name), _PRIVATE_ENDINGS):
        return "it is an IP address or a private name"
    return "a hosts file cannot block a part of a site" if form == "hosts" and "/" in name else None


def _hosts(names: list[str], exceptions: list[str]) -> Iterator[str]:
    """A line blocks one host and none of its subdomains, so it needs no exceptions."""
    yield f"# {TITLE} on {now():%Y-%m-%d}"
    for name in names:
        yield f"0.0.0.0 {name}"
        if outlet_of(name) == name:
            yield f"0.0.0.0 www.{name}"


def _adblock(names: list[str], exceptions: list[str]) -> Iterator[str]:
    yield from ("[Adblock Plus 2.0]", f"! Title: {TITLE}", f"! Last modified: {now():%Y-%m-%d}")
    for opening, some in (("||", names), ("@@||", exceptions)):
        yield from (f"{opening}{_literal(name)}^" for name in some)


def _ublacklist(names: list[str], exceptions: list[str]) -> Iterator[str]:
    yield f"# {TITLE} on {now():%Y-%m-%d}"
    for opening, some in (("*://*.", names), ("@*://*.", exceptions)):
        for name in some:
            yield from [f"{opening}{_literal(name)}"] * ("/" in name)
            yield f"{opening}{_literal(name)}/*"


def _literal(name: str) -> str:
    """As it stands in a URL, and without the characters that mean something in a rule."""
    return quote(name, safe="/@%+,=:()'&;")
