"""The articles that sites have published and the corpus lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, func, select

from corpus.crawl_state.tables import links, site_health
from corpus.db.schema import sites
from corpus.rejections import Rejection
from corpus.utils.dates import now

LOSSES_SHOWN_FOR = timedelta(days=30)
# Each count's name, how a sentence has it, and what to do.
KINDS = {
    "waiting": ("{:,} waiting", "Later runs fetch them. A higher `articles_per_site` shortens a backlog."),
    "retrying": ("{:,} to be tried again", "Later runs try them again."),
    "given_up": (
        "{:,} given up",
        "The `rejections` view says why. `scrapy crawl news -a site=NAME` tries them again.",
    ),
    "missed": (
        "about {:,} missed",
        "They left a feed between two runs. Crawl more often, or name a sitemap or a longer feed: "
        "`newssift blacklist add NAME --feed URL`.",
    ),
}


def shortfall_by_site(connection: Connection) -> list[dict[str, Any]]:
    """Each crawled site that lacks articles, with a count of each kind. Those that lack most come first."""
    lately, count = now() - LOSSES_SHOWN_FOR, func.count()
    unstored = select(links.c.site, count).where(links.c.article_id.is_(None)).group_by(links.c.site)
    due, rejected = links.c.due_at.is_not(None), links.c.rejection.is_not(None)
    lost = links.c.rejection.in_([each for each in Rejection if each.may_hide_article])
    queries = {
        "waiting": unstored.where(due, ~rejected),
        "retrying": unstored.where(due, rejected),
        "given_up": unstored.where(~due, lost, links.c.tried_at > lately),
        "missed": select(*site_health.c["site", "missed"]).where(site_health.c.missed_at > lately),
    }
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for kind, query in queries.items():
        for site, number in connection.execute(query):
            counts[site][kind] = number
    crawled = connection.scalars(select(sites.c.name).where(sites.c.crawl))
    lacking = sorted(
        (site for site in crawled if counts[site].total()), key=lambda s: (-counts[s].total(), s)
    )
    return [{"site": site} | {kind: counts[site][kind] for kind in KINDS} for site in lacking]


def in_words(shortfall: Iterable[dict[str, Any]]) -> str:
    """Such as "700 waiting, about 55 missed". Empty if nothing is lacking."""
    totals = Counter[str]()
    for row in shortfall:
        totals.update({kind: row[kind] for kind in KINDS})
    return ", ".join(KINDS[kind][0].format(number) for kind, number in totals.items() if number)
