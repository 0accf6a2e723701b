"""Ties between sites: the advertising and analytics accounts, and verification tags, that they share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Select, bindparam, delete, select, update

from corpus.blacklist.known_hosts import is_shared
from corpus.blacklist.outlets import outlet_of
from corpus.db.connection import upsert
from corpus.db.schema import identifiers, sites
from corpus.records import Label
from corpus.utils.dates import now

MOST_OUTLETS = 10  # an identifier on more is a widget's or a host's, unless most of them are listed as fake
UNSEEN_FOR = timedelta(days=90)  # then a site whose pages we still read has dropped the identifier
OWNERS_OWN = ("AdSense", "verification")  # a blog host sets the other kinds for all its blogs


class Tie(NamedTuple):
    identifier: str  # with its kind, such as "AdSense pub-1234567890123456"
    labels: dict[str, Label | None]  # of the sites that have it


def record_identifiers(connection: Connection, found: Mapping[str, set[str]]) -> None:
    """Note what the pages of each site showed."""
    pairs = {(site, each) for site, shown in found.items() if not is_shared(site) for each in shown}
    theirs = identifiers.c.site.in_(found)
    before = set(map(tuple, connection.execute(select(*identifiers.c["site", "identifier"]).where(theirs))))
    if pairs:
        rows = [{"site": site, "identifier": each, "seen_at": now()} for site, each in pairs]
        connection.execute(upsert(connection, identifiers, "seen_at"), rows)
    dropped = connection.execute(
        delete(identifiers).where(theirs, identifiers.c.seen_at < now() - UNSEEN_FOR)
    )
    if dropped.rowcount or not pairs <= before:
        refresh_ties(connection)


def refresh_ties(connection: Connection) -> None:
    """Set each site's `tied_to`: a fake site of another outlet with which it shares an identifier."""
    tied: dict[str, str] = {}
    for tie in ties_of(connection, select(sites.c.name).where(sites.c.label == "fake")):
        fake = [site for site, label in tie.labels.items() if label == "fake"]
        for site in tie.labels:
            if other := next((each for each in fake if outlet_of(each) != outlet_of(site)), None):
                tied.setdefault(site, other)
    old = dict(
        connection.execute(select(sites.c.name, sites.c.tied_to).where(sites.c.tied_to.is_not(None))).all()
    )
    if changed := [
        {"site": name, "tied_to": tied.get(name)} for name in old | tied if old.get(name) != tied.get(name)
    ]:
        connection.execute(update(sites).where(sites.c.name == bindparam("site")), changed)


def ties_of(connection: Connection, names: list[str] | Select[str]) -> Iterator[Tie]:
    """The identifiers of these sites that show a common owner."""
    theirs = identifiers.alias()
    query = (
        select(identifiers.c.identifier, identifiers.c.site, sites.c.label)
        .join(sites, sites.c.name == identifiers.c.site)
        .where(identifiers.c.identifier.in_(select(theirs.c.identifier).where(theirs.c.site.in_(names))))
        .order_by(identifiers.c.identifier, identifiers.c.site)
    )
    carriers: dict[str, dict[str, Label | None]] = defaultdict(dict)
    for identifier, site, label in connection.execute(query):
        carriers[identifier][site] = label
    return filter(_shows_one_owner, map(Tie._make, carriers.items()))


def ties_of_unlabelled(connection: Connection) -> Iterator[Tie]:
    return ties_of(connection, select(sites.c.name).where(sites.c.label.is_(None)))


def _shows_one_owner(tie: Tie) -> bool:
    outlets, labels = set(map(outlet_of, tie.labels)), list(tie.labels.values())
    if len(outlets) < 2 or {"fake", "reputable"} <= set(labels):
        return False
    hosts = {outlet.partition(".")[2] for outlet in outlets}
    if len(hosts) == 1 and is_shared(hosts.pop()) and not any(kind in tie.identifier for kind in OWNERS_OWN):
        return False
    return len(outlets) <= MOST_OUTLETS or labels.count("fake") >= len(labels) / 2
