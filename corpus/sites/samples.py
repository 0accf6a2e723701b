"""When a site is known too little to be judged, so that a sample of its articles is due."""

from datetime import timedelta

from sqlalchemy import Connection, select, update

from corpus.blacklist.known_hosts import is_shared
from corpus.db.schema import sites
from corpus.utils.dates import now

ENOUGH_ARTICLES = 10  # of a site's own; fewer may all be on one topic, which the interval cannot know
SAMPLE_ARTICLES = 20
SAMPLE_SECONDS = 19  # some 14 articles at a request a second; a whole `check` then takes under 30
REMEMBERED_FOR = timedelta(weeks=4)
LEADS_TO = "it leads to "  # and a host: what stands in the way of sampling a site that has moved


def needs_sample(connection: Connection, name: str, insist: bool = False) -> bool:
    """With `insist`, even a recent sample is taken again if it was too small."""
    site = connection.execute(select(sites).where(sites.c.name == name)).first()
    if is_shared(name) or (site and site.listed and not site.crawl):
        return False
    if not site:
        return True
    too_few = bool(site.judged < ENOUGH_ARTICLES)
    if site.sampled_at and site.sampled_at > now() - REMEMBERED_FOR:
        return insist and too_few
    return too_few or bool(site.sampled_at and not site.crawl)


def note_sample(connection: Connection, name: str) -> None:
    connection.execute(update(sites).where(sites.c.name == name).values(sampled_at=now()))
