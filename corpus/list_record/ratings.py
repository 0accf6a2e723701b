"""Keeps every rater's opinion of each site, edition by edition."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from itertools import batched
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from corpus.blacklist.sites import SiteList, covering_names
from corpus.list_record.tables import ratings
from corpus.utils.dates import now

# A date, a version, or the number that a browser gives to a second download.
_EDITION = re.compile(
    r"[-_ .]*(?:(?<!\d)(?:19|20)\d\d(?:[-_.]?(?:[01]\d(?:[-_.]?[0-3]\d)?|q[1-4]))?(?!\d)"
    r"|(?<![a-z])v\d+(?:\.\d+)*(?![a-z\d])|\(\d+\))"
)


class Opinion(NamedTuple):
    site: str  # as the rater names it
    rater: str
    rating: str
    imported_at: datetime
    withdrawn_at: datetime | None  # when an edition without it was imported


class Revision(NamedTuple):
    """What a new edition says of a site, and what the last one said."""

    site: str
    old: str | None
    new: str | None


def rater_of(source: str) -> str:
    """The name that a list's editions share: `iffy.csv` for `Iffy-2026-03.csv`."""
    *folders, name = source.lower().split("/")
    stem, dot, ending = _EDITION.sub("", name).lstrip("-_ ").partition(".")
    path = [*folders[:1], *(_EDITION.sub("", folder) for folder in folders[1:])]
    return "/".join([*filter(None, path), stem + dot + ending if stem else name])


def revisions(connection: Connection, rater: str, edition: Mapping[str, str]) -> list[Revision]:
    """How an edition, a rating by site, differs from the rater's last."""
    current = select(*ratings.c["site", "rating"]).filter_by(rater=rater, withdrawn_at=None)
    old: dict[str, str] = dict(connection.execute(current.order_by(ratings.c.id)).all())
    found = (Revision(site, old.get(site), edition.get(site)) for site in {**edition, **old})
    return [each for each in found if each.old != each.new]


def is_known(connection: Connection, rater: str) -> bool:
    return connection.scalar(select(ratings.c.id).filter_by(rater=rater).limit(1)) is not None


def record_revisions(connection: Connection, rater: str, revised: Collection[Revision]) -> None:
    when = now()
    if ended := [{"ended": each.site} for each in revised if each.old]:
        # The concatenation keeps SQLite from choosing the rater's index, which has far more rows to offer.
        current = update(ratings).where(ratings.c.rater + "" == rater, ratings.c.withdrawn_at.is_(None))
        connection.execute(
            current.where(ratings.c.site == bindparam("ended")).values(withdrawn_at=when), ended
        )
    if begun := [{"site": each.site, "rating": each.new} for each in revised if each.new]:
        connection.execute(insert(ratings).values(rater=rater, imported_at=when), begun)


def opinions_of(
    connection: Connection, site_list: SiteList, names: Collection[str]
) -> dict[str, list[Opinion]]:
    """For each site, the opinions of it, of its other domains and of what it is part of. Oldest first."""
    scopes = {name: covering_names(name) for name in names}
    for name in scopes.keys() & site_list.sites.keys():
        scopes[name].update(site_list.sites[name].also)
    found: dict[str, list[tuple[int, Opinion]]] = {}
    for some in batched({scope for each in scopes.values() for scope in each}, 5000):
        query = select(ratings.c.id, *ratings.c[Opinion._fields]).where(ratings.c.site.in_(some))
        for id_, *values in connection.execute(query):
            found.setdefault(values[0], []).append((id_, Opinion(*values)))
    return {
        name: [opinion for _, opinion in sorted(row for scope in each for row in found.get(scope, []))]
        for name, each in scopes.items()
    }
