"""The spiders behind `check` and the list probe. `crawler/launcher.py` runs them."""

import json
import sys
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from scrapy.exceptions import CloseSpider

from corpus.articles.store import Stored
from corpus.crawl_state.health import Health, load_health
from corpus.errors import NewssiftError
from corpus.rejections import Problem, Rejection
from corpus.utils.dates import now
from corpus.workspace import Workspace
from crawler.discovery.listing import read_listing
from crawler.download.fetcher import FetchOptions
from crawler.download.response import OutOfTime, Rejected
from crawler.runs import diagnosis
from crawler.runs.concurrency import for_each
from crawler.runs.context import CrawlContext
from crawler.runs.run import SITE_SECONDS, SITES_AT_ONCE
from crawler.runs.visit import Visit
from crawler.spiders.base import BaseSpider
from crawler.url_rules.action_links import is_action_link


class OnDemandSpider(BaseSpider):
    """Reads a JSON list from standard input, and writes a JSON line for each entry as it is done."""

    # Loading and running it would use up the seconds that a site is given. The caller scores afterwards.
    loads_encoder = False

    async def do(self, context: CrawlContext, job: str) -> dict[str, Any]:
        raise NotImplementedError

    def prepare(self, workspace: Workspace, jobs: list[str]) -> None:
        """Called before the fetcher is set up."""

    async def start(self) -> AsyncIterator[None]:
        jobs = json.load(sys.stdin)
        try:
            self.refuse_unknown_arguments()
            self.prepare(workspace := Workspace(), jobs)
            with workspace.db.read() as connection:
                self.health = load_health(connection)
            with self.open_context(workspace) as context:
                await for_each(jobs, partial(self._answer, context), SITES_AT_ONCE)
        except (NewssiftError, OSError) as fault:
            print(fault, file=sys.stderr)
            raise CloseSpider("failed", error=True) from None
        return
        yield  # Scrapy wants a generator

    async def _answer(self, context: CrawlContext, job: str) -> None:
        print(json.dumps([job, await self.do(context, job)]), flush=True)


class CheckSpider(OnDemandSpider):
    name = "check"
    loads_encoder = True  # users' pipelines may act on the score

    async def do(self, context: CrawlContext, job: str) -> dict[str, Any]:
        try:
            incoming = await context.fetch_article(job, "check", monotonic() + SITE_SECONDS, _is_harmless)
        except Rejected as rejected:
            led_to_action = rejected.rejection is Rejection.OFF_SITE
            return {
                "final_url": rejected.url,
                "rejection": Rejection.NOT_AN_ARTICLE if led_to_action else rejected.rejection,
            }
        except OutOfTime:
            return {"final_url": job, "rejection": Rejection.UNREACHABLE}
        health = self.health.get(str(incoming.article.site))
        if health and health.problem == Problem.PARKED:
            return {"final_url": incoming.final_url, "rejection": Rejection.PARKED}
        if isinstance(stored := await self.store.submit(incoming), Stored):
            return {"final_url": incoming.final_url, "article_id": stored.article_id}
        return {"final_url": incoming.final_url, "rejection": stored or Rejection.EXTRACTION_FAILED}


class FeedSpider(OnDemandSpider):
    name = "feed"

    async def do(self, context: CrawlContext, job: str) -> dict[str, Any]:
        with suppress(Rejected, OutOfTime):
            download = await context.fetcher.get(job, FetchOptions(monotonic() + SITE_SECONDS, _is_harmless))
            if (await context.read(read_listing, download, now(), 0)).kind == "feed":
                return {"body": b64encode(download.body).decode()}
        return {}


class ProbeSpider(OnDemandSpider):
    name = "probe"

    async def do(self, context: CrawlContext, job: str) -> dict[str, Any]:
        health = Health(job)
        visit = Visit(context, self.store, context.site_list.sites[job], health, monotonic() + SITE_SECONDS)
        finding = await visit.discover()
        health.diagnose(*(finding if finding[0] or visit.listed else diagnosis.NOTHING_FOUND))
        return {
            "articles_found": visit.listed,
            "problem": health.problem,
            "cause": health.cause,
            "advice": health.advice,
        }


def _is_harmless(url: str) -> bool:
    return not is_action_link(url)
