"""Keeps `blacklist.yaml`. Only a probe opens the corpus, which follows the list when it is next opened."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from classifier.kinds import listed_kind
from corpus.blacklist.editor import Change, editing
from corpus.blacklist.known_hosts import is_shared
from corpus.blacklist.parser import FILE_NAME, parse_list, read_list_text
from corpus.blacklist.sites import SECTIONS, Section, Site, SiteList, named_sites, parse_address
from corpus.errors import NewssiftError
from corpus.utils.progress import Progress
from corpus.utils.text import printable
from corpus.workspace import Workspace, WorkspaceLike, find_list, open_workspace

if TYPE_CHECKING:
    from crawler.launcher import Probe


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
    workspace: WorkspaceLike = None,
) -> list[Change]:
    """List domains or URLs under `fake`, `reputable` or `watch`, or amend the entries that they have.

    The default section is `fake`, but `crawl`, `also` and `feeds` amend a site in whichever it is.
    If one is in another section, nothing is changed, unless `move` is set.
    """
    amends_anywhere = section is None and not move and bool(crawl is not None or also or feeds)
    _check_section(section := section or "fake")
    if (also or feeds) and len(_several(sites)) > 1:
        raise NewssiftError("Other domains and feeds belong to one site. Add the sites one at a time.")
    entries = []
    for start in map(parse_address, _several(sites)):
        scoped = only or is_shared(start.site_name())  # one page of a platform never stands for all of it
        if only and "/" not in start.site_name(only):
            raise NewssiftError(f"To list a part of {start.site_name()}, give its path, such as /sponsored.")
        site = Site(start.site_name(scoped), section, [start], crawl=crawl is not False)
        site.note = printable(note or "").strip() or None
        site.feeds = [parse_address(feed) for feed in _several(feeds)]
        site.also = [parse_address(other).site_name(scoped) for other in _several(also)]
        entries.append(site)
    with editing(_list_path(workspace)) as edit:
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
    _refresh(workspace)
    return changes


def remove_sites(sites: str | Sequence[str], *, workspace: WorkspaceLike = None) -> list[Change]:
    """Take sites off the list. Their articles stay in the corpus, without the label."""
    with editing(_list_path(workspace)) as edit:
        changes = edit.remove(_several(sites))
    _refresh(workspace)
    return changes


def import_sites(
    path: str | Path,
    section: Section,
    *,
    where: str | Sequence[str] = (),
    column: str | None = None,
    crawl: bool = True,
    move: bool = False,
    all_rows: bool = False,
    dry_run: bool = False,
    workspace: WorkspaceLike = None,
) -> list[Change]:
    """List the sites of a table, a hosts file, a file of domains or an OPML file.

    `where` holds filters such as "type=fake,hoax" or "score<0.2". Conflicts and skipped rows are
    returned with the rest. Unless `all_rows`, satire and rows rated against the label are skipped.
    """
    from corpus.blacklist.importers.reader import read_sites

    _check_section(section)
    list_path = _list_path(workspace)
    sites, skipped = read_sites(Path(path), section, _several(where), column, all_rows)
    for site in sites:
        site.crawl = crawl
    with editing(list_path, dry_run) as edit:
        changes = edit.add(sites, move)
    _refresh(workspace)
    return changes + skipped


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
) -> "list[Probe]":
    """Look for articles on these listed sites. By default, on all that are crawled."""
    from crawler.launcher import probe_sites

    opened = open_workspace(workspace)
    opened.refresh()
    crawled = [site for site in opened.site_list.sites.values() if site.crawl]
    return probe_sites(opened, named_sites(opened.site_list, _several(sites)) or crawled, progress)


def _check_section(section: str) -> None:
    if section not in SECTIONS:
        raise NewssiftError(f"A section is one of {', '.join(SECTIONS)}, not {section!r}.")


def _refuse_platforms(names: Iterable[str]) -> None:
    for name in filter(is_shared, names):
        raise NewssiftError(
            f"{name} is shared by many publishers. Name one of them, such as blog.{name} or {name}/blog. "
            f"To label them all, write {name} in {FILE_NAME} yourself."
        )


def _several(values: str | Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _list_path(workspace: WorkspaceLike) -> Path:
    return find_list(workspace.folder if isinstance(workspace, Workspace) else workspace)


def _refresh(workspace: WorkspaceLike) -> None:
    if isinstance(workspace, Workspace):
        workspace.refresh()
