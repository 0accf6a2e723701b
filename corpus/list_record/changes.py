"""Dates each change to the list, with the note that its entry had.

The first list that a corpus reads has one date, in `state`, and no rows until a site changes. So a database
that has only been opened still counts as empty, and a corpus can be copied into it.
"""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import batched
from typing import Literal, NamedTuple

from sqlalchemy import Connection, insert, select, update

from corpus.blacklist.sites import Section, Site, SiteList
from corpus.db.schema import state
from corpus.list_record.tables import list_changes
from corpus.utils.dates import now
from corpus.utils.text import printable

Maker = Literal["command", "web page", "editor"]

_KEYS = {"starts": "address", "note": "note", "crawl": "crawling", "also": "other domains", "feeds": "feeds"}


class ListChange(NamedTuple):
    site: str
    changed_at: datetime
    change: Literal["listed", "added", "moved", "amended", "removed"]
    section: Section | None
    detail: str
    note: str | None
    made_by: Maker | None  # None for the first list


def record_changes(
    connection: Connection, old: SiteList, new: SiteList, made_by: Maker, why_removed: str = ""
) -> None:
    changes = list(_differences(old, new, made_by, why_removed))
    recorded = {change.site for change in _stored(connection, [change.site for change in changes])}
    began = _began(connection)
    first = [_as_first_listed(old.sites[c.site], began) for c in changes if c.site in old.sites]
    if rows := [change._asdict() for change in (*(c for c in first if c.site not in recorded), *changes)]:
        connection.execute(insert(list_changes), rows)


def begin_record(connection: Connection) -> bool:
    """Date the first list. False if there were lists before."""
    if connection.scalar(select(list_changes.c.id).limit(1)):
        return False
    connection.execute(update(state).values(record_began_at=now()))
    return True


def list_history(
    connection: Connection, site_list: SiteList, names: Collection[str] | None = None
) -> list[ListChange]:
    """Of these sites or of all, oldest first."""
    changes = list(_stored(connection, names))
    unchanged = site_list.sites.keys() - {change.site for change in changes}
    began = _began(connection)
    first = [
        _as_first_listed(site_list.sites[name], began)
        for name in (site_list.sites if names is None else names)
        if name in unchanged
    ]
    return sorted(first + changes, key=lambda change: change.changed_at)


def listed_since(
    connection: Connection, site_list: SiteList, names: Collection[str] | None = None
) -> dict[str, datetime]:
    """When each listed site came to the section that it is in."""
    history = list_history(connection, site_list, names)
    return {c.site: c.changed_at for c in history if c.change != "amended" and c.site in site_list.sites}


def _stored(connection: Connection, names: Collection[str] | None) -> Iterator[ListChange]:
    query = select(*list_changes.c[ListChange._fields]).order_by(list_changes.c.id)
    for some in [None] if names is None else batched(names, 5000):
        rows = connection.execute(query.where(list_changes.c.site.in_(some)) if some else query)
        yield from map(ListChange._make, rows)


def _began(connection: Connection) -> datetime:
    began: datetime = connection.execute(select(state.c.record_began_at)).scalar_one()
    return began


def _as_first_listed(site: Site, began: datetime) -> ListChange:
    detail = f"under {site.section} when the record began"
    return ListChange(site.name, began, "listed", site.section, detail, _note(site), None)


def _differences(old: SiteList, new: SiteList, made_by: Maker, why_removed: str) -> Iterator[ListChange]:
    when = now()
    for name, site in (old.sites | new.sites).items():
        before, section = old.sites.get(name), site.section
        if not before:
            yield ListChange(name, when, "added", section, f"to {section}", _note(site), made_by)
        elif name not in new.sites:
            detail = f"from {section}" + (f": {why_removed}" if why_removed else "")
            yield ListChange(name, when, "removed", None, detail, _note(site), made_by)
        elif before.section != section:
            detail = f"from {before.section} to {section}"
            yield ListChange(name, when, "moved", section, detail, _note(site), made_by)
        elif before != site:
            keys = (key for field, key in _KEYS.items() if getattr(before, field) != getattr(site, field))
            detail = f"its {' and '.join(keys)}"
            yield ListChange(name, when, "amended", section, detail, _note(site), made_by)


def _note(site: Site) -> str | None:
    return site.note and printable(site.note)  # YAML's escapes can spell what PostgreSQL refuses
