"""Makes the corpus follow the list: labels belong to sites, and articles to the site that covers them."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select, update

from corpus.blacklist.parser import parse_list
from corpus.blacklist.sites import SiteList, host_part, related, with_parents
from corpus.db.connection import Database, upsert
from corpus.db.schema import articles, sites, state
from corpus.list_record.changes import Maker, begin_record, record_changes
from corpus.sites import evidence
from corpus.sites.ties import refresh_ties
from corpus.utils.urls import host_of


def stored_list_text(db: Database) -> str:
    with db.read() as connection:
        return str(connection.execute(select(state.c.list_text)).scalar_one())


def apply_list(db: Database, new: SiteList, text: str) -> None:
    """Take up a list that was edited outside newssift."""
    with db.write() as connection:
        follow_list(connection, new, text, "editor")


def follow_list(
    connection: Connection, new: SiteList, text: str, made_by: Maker, why_removed: str = ""
) -> None:
    old_text = connection.execute(select(state.c.list_text)).scalar_one()
    if text == old_text:
        return
    old = parse_list(old_text)
    if old_text or made_by != "editor" or not begin_record(connection):
        record_changes(connection, old, new, made_by, why_removed)
    connection.execute(update(state).values(list_text=text, model_may_drop=new.settings.model_may_drop))
    connection.execute(update(sites).where(sites.c.listed).values(label=None, crawl=False, listed=False))
    if rows := [
        {"name": s.name, "label": s.label, "crawl": s.crawl, "listed": True} for s in new.sites.values()
    ]:
        connection.execute(upsert(connection, sites, "label", "crawl", "listed"), rows)
    moved: Counter[str] = Counter()
    for name in _sites_to_reassign(connection, old, new):
        moved.update(_reassign(connection, name, old, new))
    evidence.add_articles(connection, moved)
    evidence.drop_unknown_sites(connection)
    before, after = ({(s.name, s.label) for s in each.sites.values() if s.label} for each in (old, new))
    relabelled = {name for name, _ in before ^ after}
    evidence.refresh_labels(
        connection, [name for name in _stored_sites(connection) if name in relabelled or name in moved]
    )
    refresh_ties(connection)


def _stored_sites(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(sites.c.name).where(sites.c.articles > 0)).all()


def _sites_to_reassign(connection: Connection, old: SiteList, new: SiteList) -> set[str]:
    """The stored sites whose articles may belong to another site after the edit."""
    before, after = ({(scope, site.name) for scope, site in each.scopes.items()} for each in (old, new))
    if before == after:
        return set()
    changed = {host_part(scope) for scope, _ in before ^ after}
    above_changed = {parent for host in changed for parent in with_parents(host)}

    def touched(name: str) -> bool:
        return host_part(name) in above_changed or not changed.isdisjoint(with_parents(host_part(name)))

    owners = {name for scope, name in before if touched(scope)}
    return {name for name in _stored_sites(connection) if name in owners or touched(name)}


def _reassign(connection: Connection, name: str, old: SiteList, new: SiteList) -> Counter[str]:
    """Returns how many articles each site gained, or lost."""
    by_name = new.named(name)

    def site_now(url: str | None) -> str:
        # An imported row may name one site and have a URL on another, such as an archive.
        if not url or not (related(host_of(url), host_part(name)) or old.site_of(url) == name):
            return by_name.name if by_name else name
        if listed := new.find(url):
            return listed.name
        # A site that leaves the list keeps its subdomains, but neither its `also` domains nor a path.
        placed_by_list = old.find(url) and name not in with_parents(host_of(url))
        return new.site_of(url) if placed_by_list else name

    rows = connection.execute(select(articles.c.id, articles.c.url).where(articles.c.site == name))
    moves = [{"moved": id_, "site": site} for id_, url in rows if (site := site_now(url)) != name]
    if moves:
        connection.execute(update(articles).where(articles.c.id == bindparam("moved")), moves)
    gained = Counter(move["site"] for move in moves)
    gained[name] = -len(moves)
    return gained
