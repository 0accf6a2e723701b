"""Makes the corpus follow the list: labels belong to sites, and articles to the site that covers them."""

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from corpus.blacklist import parse_list
from corpus.database import Database
from corpus.schema import articles, sites, state
from corpus.sites import SiteList, related
from corpus.urls import host_of


def stored_list_text(db: Database) -> str:
    with db.read() as connection:
        return str(connection.execute(select(state.c.list_text)).scalar_one())


def apply_list(db: Database, new: SiteList, text: str) -> None:
    with db.write() as connection:
        old = parse_list(connection.execute(select(state.c.list_text)).scalar_one())
        connection.execute(update(state).values(list_text=text, model_may_drop=new.settings.model_may_drop))
        connection.execute(delete(sites))
        if new.sites:
            connection.execute(
                insert(sites), [{"name": s.name, "label": s.label} for s in new.sites.values()]
            )
        for name in _redrawn(connection, old, new):
            _reassign(connection, name, old, new)


def _redrawn(connection: Connection, old: SiteList, new: SiteList) -> set[str]:
    """The stored sites whose borders the edit may have moved."""
    before, after = ({(scope, site.name) for scope, site in each.scopes.items()} for each in (old, new))
    if before == after:
        return set()
    changed = {_domain(scope) for scope, _ in before ^ after}
    owners = {name for scope, name in before if _domain(scope) in changed}
    stored = connection.scalars(select(articles.c.site).where(articles.c.site.is_not(None)).distinct())
    return {name for name in stored if name in owners or _domain(name) in changed}


def _domain(name: str) -> tuple[str, ...]:
    """A host's last two labels, which it shares with any entry that can cover it."""
    return tuple(name.partition("/")[0].split(".")[-2:])


def _reassign(connection: Connection, name: str, old: SiteList, new: SiteList) -> None:
    by_name = new.named(name)

    def site_now(url: str | None) -> str:
        # An imported row may name one site and have a URL on another, such as an archive.
        if url and related(host_of(url), name.partition("/")[0]):
            listed = new.find(url)
            return listed.name if listed else name
        if url and old.site_of(url) == name:  # through `also`
            return new.site_of(url) if by_name or new.find(url) else name
        return by_name.name if by_name else name

    rows = connection.execute(select(articles.c.id, articles.c.url).where(articles.c.site == name))
    moves = [{"moved": id_, "site": site} for id_, url in rows if (site := site_now(url)) != name]
    if moves:
        connection.execute(update(articles).where(articles.c.id == bindparam("moved")), moves)
