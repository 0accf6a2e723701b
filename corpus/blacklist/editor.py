"""Adds, amends, moves and removes the list's sites. An edit is whole or not at all."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import filelock

from corpus.blacklist.parser import FILE_NAME, MAX_ENTRIES, MAX_MEGABYTES, parse_list, read_list_text
from corpus.blacklist.sites import Section, Site, SiteList, parse_address
from corpus.blacklist.sync import follow_list
from corpus.blacklist.yaml_lines import rewrite
from corpus.db.connection import Database
from corpus.errors import Busy, NewssiftError
from corpus.list_record.changes import Maker
from corpus.utils.files import replacing, require_writable

LOCK_TIMEOUT_SECONDS = 60  # the largest import takes less

Outcome = Literal[
    "added", "amended", "moved", "removed", "unchanged", "conflict", "skipped",
    "rater added", "rater dropped", "rater changed",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Change:
    """What an edit did with one site, or why it did nothing."""

    site: str
    outcome: Outcome
    detail: str = ""


class Edit:
    """Changes to a list's text, gathered so that thousands cost one pass."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.before = self.after = parse_list(text)  # `result` sets the second
        self.why_removed = ""  # a removed site has no entry to hold a note
        self._after = dict(self.before.sites)
        self._removed: set[str] = set()
        self._added: list[Site] = []
        self._carried: dict[str, Section] = {}
        self._amended: dict[str, Site] = {}

    def add(self, sites: Iterable[Site], move: bool = False, crawl: bool | None = None) -> list[Change]:
        """List sites of one section. One that is under another label is a conflict, unless `move`.

        A moved site keeps its `crawl: false`, unless `crawl` says otherwise.
        """
        merged: dict[str, Site] = {}
        for site in sites:
            if merged.setdefault(site.name, site) is not site:
                merged[site.name].absorb(site)
        return [self._add(site, move, crawl) for site in merged.values()]

    def amend(self, given: Site, crawl: bool | None) -> Change:
        """Give a listed site further feeds and domains, a note, or another `crawl`. Its section stays."""
        old = self._after[given.name]
        if conflict := self._overlap(given):
            return conflict
        new = _merged(old, given, crawl)
        if new == old:
            return Change(old.name, "unchanged", f"already under {old.section} (line {old.line})")
        self._after[new.name] = self._amended[new.name] = new
        return Change(new.name, "amended", f"under {new.section}")

    def remove(self, typed: Iterable[str]) -> list[Change]:
        leaving = {site.name: site for site in map(self._entry_for, typed)}
        self._removed |= leaving.keys()
        self._after = {name: site for name, site in self._after.items() if name not in leaving}
        rest = SiteList(self._after.values())
        return [
            Change(name, "removed", f"from {site.section}" + _part_of(rest.named(name), "; it is now"))
            for name, site in leaving.items()
        ]

    def result(self) -> str:
        """The edited text, once it has been read back and found to say what was meant."""
        if not (self._removed or self._added or self._carried or self._amended):
            return self.text
        if sum(len(site.starts) for site in self._after.values()) > MAX_ENTRIES:
            raise NewssiftError(f"{FILE_NAME} would have more than the limit of {MAX_ENTRIES:,} entries.")
        with suppress(NewssiftError):
            text = rewrite(self.text, self._removed, self._added, self._carried, self._amended)
            self.after = parse_list(text)
            if self.after.sites == self._after and self.after.settings == self.before.settings:
                return text
        raise NewssiftError(
            f"{FILE_NAME} was left as it is, since this edit cannot be made line by line. "
            "Write it without anchors or outer braces, or edit it by hand."
        )

    def _entry_for(self, typed: str) -> Site:
        """The site of this name or start. One that merely covers it is more than was asked for."""
        address = parse_address(typed)
        name, site = address.site_name(only=True), self.before.find(address.url)
        if site and name in (site.name, *(start.site_name(only=True) for start in site.starts)):
            return site
        hint = f" It is covered by {site.name}, on line {site.line}." if site else ""
        raise NewssiftError(f"{name} has no entry in {FILE_NAME}.{hint}")

    def _overlap(self, site: Site) -> Change | None:
        """Why a site cannot have one of its names: it is another's."""
        for name in (site.name, *site.also):
            owner = self.before.scopes.get(name)
            if owner and owner.name != site.name:
                agreed = name == site.name and owner.section == site.section
                detail = f"{name} belongs to {owner.name}, under {owner.section} (line {owner.line})"
                return Change(site.name, "unchanged" if agreed else "conflict", detail)
        return None

    def _add(self, site: Site, move: bool, crawl: bool | None) -> Change:
        if overlap := self._overlap(site):
            return overlap
        old = self.before.sites.get(site.name)
        if not old:
            self._added.append(site)
            self._after[site.name] = site
            around = self.before.named(site.name)
            differs = around if around and around.section != site.section else None
            whole = ", all of it" if site.starts[0].site_name(only=True) != site.name else ""
            return Change(site.name, "added", f"to {site.section}{whole}" + _part_of(differs, "; it was"))
        if old.section == site.section or not move:
            outcome: Outcome = "unchanged" if old.section == site.section else "conflict"
            return Change(site.name, outcome, f"already under {old.section} (line {old.line})")
        self._move(replace(old, section=site.section), site, crawl)
        return Change(site.name, "moved", f"from {old.section} to {site.section}")

    def _move(self, old: Site, given: Site, crawl: bool | None) -> None:
        new = self._after[old.name] = _merged(old, given, crawl)
        if new == old:
            self._carried[new.name] = new.section
        else:
            self._removed.add(new.name)
            self._added.append(new)


def _merged(old: Site, given: Site, crawl: bool | None) -> Site:
    new = deepcopy(old)
    new.absorb(replace(given, starts=[]))
    new.crawl = new.crawl if crawl is None else crawl
    if old.note and given.note and given.note not in old.note:
        new.note = f"{old.note}; {given.note}"
    return new


@contextmanager
def editing(
    path: Path, dry_run: bool = False, db: Database | None = None, made_by: Maker = "command"
) -> Iterator[Edit]:
    """An edit that replaces the list, and is dated in `db`, when the block succeeds. Editors take turns."""
    with nullcontext() if dry_run else _edit_lock(path):
        edit = Edit(read_list_text(path))
        yield edit
        text = edit.result()
        if len(text.encode()) > MAX_MEGABYTES * 2**20:
            raise NewssiftError(f"{FILE_NAME} would be larger than the limit of {MAX_MEGABYTES} MB.")
        if text != edit.text and not dry_run:
            # Windows programs that wrote a byte order mark need one to read the file back.
            marked = path.read_bytes().startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE))
            # In one transaction, so that no other process sees the file first and takes it for an editor's.
            with db.write() if db else nullcontext() as connection, replacing(path) as file:
                if connection:
                    follow_list(connection, edit.before, edit.text, "editor")
                    follow_list(connection, edit.after, text, made_by, edit.why_removed)
                file.write(text.encode("utf-8-sig" if marked else "utf-8"))
                if read_list_text(path) != edit.text:  # a text editor takes no lock
                    raise Busy(f"{FILE_NAME} was saved by another program meanwhile. Try again.")


def _edit_lock(path: Path) -> AbstractContextManager[object]:
    require_writable(path)
    try:
        return filelock.FileLock(f"{path.resolve()}.lock").acquire(timeout=LOCK_TIMEOUT_SECONDS)
    except filelock.Timeout:
        raise Busy(f"Another edit of {FILE_NAME} is running.") from None


def _part_of(site: Site | None, opening: str) -> str:
    return f"{opening} part of {site.name}, which is under {site.section}" if site else ""
