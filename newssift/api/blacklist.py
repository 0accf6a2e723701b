"""Keeps `blacklist.yaml`, and dates each edit in the corpus."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from classifier.kinds import listed_kind
from corpus.blacklist.editor import Change, Edit, editing
from corpus.blacklist.known_hosts import is_shared
from corpus.blacklist.parser import FILE_NAME, parse_list, read_list_text
from corpus.blacklist.sites import (
    MAX_NAME_LENGTH,
    SECTIONS,
    Section,
    Site,
    SiteList,
    named_sites,
    parse_address,
)
from corpus.errors import NewssiftError
from corpus.list_record import ratings
from corpus.list_record.changes import Maker
from corpus.utils.progress import Progress
from corpus.utils.text import one_line, printable
from corpus.workspace import Workspace, WorkspaceLike, find_list, open_workspace
from newssift.api.filters import several
from newssift.api.list_source import local_copy
lazy from corpus.blacklist.importers.reader import read_sites
lazy from crawler.launcher import Probe, probe_sites

logger = logging.getLogger(__name__)


def add_sites(
    sites: str | Sequence[str],
    section: Section | None = None,
    *,
    note: str | None = None,
    only: bool = False,
    crawl: bool | None = None,
    also: str | Sequence[str] = (),
    feeds: str | Sequence[str] = (),
    move: bool = False,
    made_by: Maker = "command",
    workspace: WorkspaceLike = None,
) -> list[Change]:
    """List domains or URLs under `fake`, `reputable` or `watch`, or amend the entries that they have.

    The default section is `fake`, but `crawl`, `also` and `feeds` amend a site in whichever it is.
    If one is in another section, nothing is changed, unless `move` is set.
    """
    amends_anywhere = section is None and not move and bool(crawl is not None or also or feeds)
    _check_section(section := section or "fake")
    if (also or feeds) and len(several(sites)) > 1:
        raise NewssiftError("Other domains and feeds belong to one site. Add the sites one at a time.")
    entries = []
    for start in map(parse_address, several(sites)):
        scoped = only or is_shared(start.site_name())  # one page of a platform never stands for all of it
        if only and "/" not in start.site_name(only):
            raise NewssiftError(f"To list a part of {start.site_name()}, give its path, such as /sponsored.")
        site = Site(start.site_name(scoped), section, [start], crawl=crawl is not False)
        site.note = printable(note or "").strip() or None
        site.feeds = [parse_address(feed) for feed in several(feeds)]
        site.also = [parse_address(other).site_name(scoped) for other in several(also)]
        entries.append(site)
    with _editing(workspace, made_by) as edit:
        changes, others = [], []
        for site in entries:
            _refuse_platforms(name for name in (site.name, *site.also) if name not in edit.before.scopes)
            listed = edit.before.sites.get(site.name)
            if listed and (amends_anywhere or listed.section == section):
                changes.append(edit.amend(site, crawl))
            else:
                others.append(site)
        changes += edit.add(others, move, crawl)
        if conflicts := [f"{c.site}: {c.detail}." for c in changes if c.outcome == "conflict"]:
            advice = "" if move else " To change a site's label, give --move."
            raise NewssiftError(f"{' '.join(conflicts)} Nothing was changed.{advice}")
    return changes


def remove_sites(
    sites: str | Sequence[str],
    *,
    note: str | None = None,
    made_by: Maker = "command",
    workspace: WorkspaceLike = None,
) -> list[Change]:
    """Take sites off the list. Their articles stay in the corpus, without the label."""
    with _editing(workspace, made_by) as edit:
        edit.why_removed = one_line(note or "")
        return edit.remove(several(sites))


def import_sites(
    path: str | Path,
    section: Section,
    *,
    where: str | Sequence[str] = (),
    column: str | None = None,
    rater: str | None = None,
    crawl: bool = True,
    move: bool = False,
    all_rows: bool = False,
    dry_run: bool = False,
    workspace: WorkspaceLike = None,
) -> list[Change]:
    """List the sites of a table, a hosts file, a file of domains or an OPML file. `path` may be a URL.

    `where` holds filters such as "type=fake,hoax" or "score<0.2". Conflicts and skipped rows are
    returned with the rest. Unless `all_rows`, satire and rows rated against the label are skipped.

    The file's opinion of every site is kept under `rater`, by default the file's name or URL without a date.
    From its second edition on, what the rater added, dropped and changed is returned too.
    """
    _check_section(section)
    list_path, opened = _list_path(workspace), open_workspace(workspace)
    with local_copy(path, opened) as (file, source):
        edition = read_sites(file, section, several(where), column, all_rows)
    rater = one_line(rater or "")[:MAX_NAME_LENGTH] or ratings.rater_of(source)
    for site in edition.sites:
        site.crawl = crawl
    with editing(list_path, dry_run, opened.db) as edit:
        changes = edit.add(edition.sites, move)
    with opened.db.read() if dry_run else opened.db.write() as connection:
        is_known = ratings.is_known(connection, rater)
        revised = ratings.revisions(connection, rater, edition.opinions)
        if not dry_run:
            ratings.record_revisions(connection, rater, revised)
    _refresh(workspace)
    return changes + edition.skipped + [_reported(each, rater, edit.after) for each in revised if is_known]


def _reported(revision: ratings.Revision, rater: str, site_list: SiteList) -> Change:
    site, old, new = revision
    entry = site_list.named(site)
    here = f"Here it is under {entry.section}." if entry else "Here it is not listed."
    if not old:
        return Change(site, "rater added", f"{rater} says “{new}”. {here}")
    if not new:
        return Change(site, "rater dropped", f"{rater} said “{old}”. {here}")
    return Change(site, "rater changed", f"{rater} said “{old}”, and now “{new}”. {here}")


def read_list(*, workspace: WorkspaceLike = None) -> SiteList:
    """The list as it stands. A mistake in it raises a NewssiftError with its line and cause."""
    site_list = parse_list(read_list_text(_list_path(workspace)))
    listed_kind(site_list)
    return site_list


def probe_list(
    sites: str | Sequence[str] = (),
    *,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> list[Probe]:
    """Look for articles on these listed sites. By default, on all that are crawled."""
    opened = open_workspace(workspace)
    opened.refresh()
    crawled = [site for site in opened.site_list.sites.values() if site.crawl]
    return probe_sites(opened, named_sites(opened.site_list, several(sites)) or crawled, progress)


@contextmanager
def _editing(workspace: WorkspaceLike, made_by: Maker) -> Iterator[Edit]:
    """The list can be edited while its corpus is out of reach."""
    path, db, fault = _list_path(workspace), None, None
    try:
        db = open_workspace(workspace).db
    except NewssiftError as error:
        fault = error
    with editing(path, db=db, made_by=made_by) as edit:
        yield edit
    if fault:
        logger.warning("%s The edit is made, and will be dated when the corpus is next opened.", fault)
    _refresh(workspace)


def _check_section(section: str) -> None:
    if section not in SECTIONS:
        raise NewssiftError(f"A section is one of {', '.join(SECTIONS)}, not {section!r}.")


def _refuse_platforms(names: Iterable[str]) -> None:
    for name in filter(is_shared, names):
        raise NewssiftError(
            f"{name} is shared by many publishers. Name one of them, such as blog.{name} or {name}/blog. "
            f"To label them all, write {name} in {FILE_NAME} yourself."
        )


def _list_path(workspace: WorkspaceLike) -> Path:
    return find_list(workspace.folder if isinstance(workspace, Workspace) else workspace)


def _refresh(workspace: WorkspaceLike) -> None:
    if isinstance(workspace, Workspace):
        workspace.refresh()
