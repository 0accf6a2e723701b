"""Leads to sites worth listing: those that were checked, and those that fake sites link or moved to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, case, func, select, text

from corpus.blacklist.known_hosts import is_shared, may_be_news
from corpus.blacklist.sites import SiteList, with_parents
from corpus.crawl_state.tables import site_health
from corpus.db.schema import articles, linked_hosts, sites
from corpus.db.views import scored_sites
from corpus.rejections import Problem
from corpus.sites.samples import ENOUGH_ARTICLES

RECENT_LINKS = 50_000  # those of some 15,000 articles; the work is then the same in a corpus of any size

_site = scored_sites.c


@dataclass(slots=True)
class Lead:
    host: str
    moved_from: list[str] = field(default_factory=list)  # fake sites that redirect to it
    feed_of: list[str] = field(default_factory=list)  # fake sites whose feed's items live on it
    linked_from: list[str] = field(default_factory=list)  # fake sites
    articles: int = 0  # that link to it
    example_id: int | None = None  # the newest of them


def clearest_unlabelled(connection: Connection, limit: int) -> list[str]:
    """Of the watched sites, and those that `check` or `vet` fetched, the ones with the strongest evidence."""
    # Spelled as in the partial index, which a parameter would not match.
    checked = select(articles.c.site).where(text("origin = 'check'"))
    query = select(_site.site, _site.risk_low, _site.risk_high).where(
        _site.label.is_(None), _site.risk.is_not(None), (_site.section == "watch") | _site.site.in_(checked)
    )
    found = sorted(
        connection.execute(query), key=lambda row: (-max(row.risk_low, 1 - row.risk_high), row.site)
    )
    return [row.site for row in found[:limit]]


def contradicted_sites(connection: Connection, limit: int) -> list[str]:
    """The labelled sites whose interval lies furthest on the other label's side."""
    against = case((_site.label == "fake", 1 - _site.risk_high), else_=_site.risk_low)
    query = select(_site.site).where(_site.label.is_not(None), _site.judged >= ENOUGH_ARTICLES, against > 0.5)
    return list(connection.scalars(query.order_by(against.desc(), _site.site).limit(limit)))


def find_leads(connection: Connection, site_list: SiteList, limit: int) -> list[Lead]:
    """Unlisted hosts that only fake sites lead to. Moves come first, then links from the most sites."""
    leads: dict[str, Lead] = {}
    newest_first = select(linked_hosts.c.article_id).order_by(linked_hosts.c.article_id.desc())
    before_recent = connection.scalar(newest_first.offset(RECENT_LINKS).limit(1)) or 0
    recent = (
        select(linked_hosts.c.host)
        .join(articles)
        # The concatenation keeps SQLite from starting at the sites, and reading all their articles.
        .join(sites, sites.c.name == articles.c.site + "")
        .where(linked_hosts.c.article_id > before_recent)
    )
    from_fake = (
        recent.add_columns(sites.c.name, func.count(), func.max(linked_hosts.c.article_id))
        .where(sites.c.label == "fake")
        .group_by(linked_hosts.c.host, sites.c.name)
    )
    links = defaultdict(list)
    for host, *link in connection.execute(from_fake).all():
        links[host].append(link)
    for host, found in links.items():
        linking, counts, newest = zip(*found, strict=True)
        leads[host] = Lead(host, [], [], sorted(linking), sum(counts), max(newest))
    moves = (
        select(site_health.c.detail, site_health.c.site, site_health.c.problem)
        .join(sites, sites.c.name == site_health.c.site)
        .where(sites.c.label == "fake", site_health.c.problem.in_([Problem.MOVED, Problem.FEED_ELSEWHERE]))
        .where(site_health.c.detail.is_not(None))
        .order_by(site_health.c.site)
    )
    for host, site, problem in connection.execute(moves):
        lead = leads.setdefault(host, Lead(host))
        (lead.moved_from if problem == Problem.MOVED else lead.feed_of).append(site)
    cited = set(connection.scalars(recent.where(sites.c.label == "reputable").distinct()))
    return _best(sorted(leads.values(), key=_rank), cited, site_list, limit)


def _rank(lead: Lead) -> tuple[int, int, int, str]:
    return -len(lead.moved_from + lead.feed_of), -len(lead.linked_from), -lead.articles, lead.host


def _best(ranked: Sequence[Lead], cited: set[str], site_list: SiteList, limit: int) -> list[Lead]:
    """The first leads that are new, and neither above nor below a host that a reputable site cites."""
    above_cited = {parent for host in cited for parent in with_parents(host)}
    best: list[Lead] = []
    for lead in ranked:
        if len(best) == limit:
            break
        if lead.host in above_cited or any(h in cited and not is_shared(h) for h in with_parents(lead.host)):
            continue
        if may_be_news(lead.host) and not site_list.named(lead.host):
            best.append(lead)
    return best
