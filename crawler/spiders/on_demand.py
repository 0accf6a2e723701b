"""The spiders behind `check` and the list probe. `crawler.launcher` runs them."""

import asyncio
import json
import sys
from base64 import b64encode
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

from scrapy.exceptions import CloseSpider

from corpus.articles.store import store
from corpus.crawl_state.health import Health, Problem, load_health
from corpus.db.schema import now
from corpus.errors import NewssiftError
from corpus.records import Rejection
from corpus.workspace import Workspace
from crawler.download.fetcher import Terms
from crawler.download.response import OutOfTime, Rejected
from crawler.pipelines import Recorder
from crawler.pool import tasks
from crawler.runs.context import Tools, open_tools
from crawler.runs.run import SITE_SECONDS, SITES_AT_ONCE, first_fault
from crawler.runs.visit import Visit
from crawler.spiders.base import PacedSpider
from crawler.url_rules.action_links import is_action_link


class Errands(PacedSpider):
    """Reads a JSON list from standard input, and writes a JSON line for each entry as it is done."""

    async def do(self, tools: Tools, errand: str) -> dict[str, Any]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[None]:
        errands = json.load(sys.stdin)
        waiting = iter(errands)
        try:
            workspace = Workspace()
            with workspace.db.read() as connection:
                self.health = load_health(connection)
            with open_tools(self.crawler, workspace) as tools:
                async with asyncio.TaskGroup() as group:
                    for _ in range(min(SITES_AT_ONCE, len(errands))):
                        group.create_task(self._do_each(tools, waiting))
        except* (NewssiftError, OSError) as faults:
            print(first_fault(faults), file=sys.stderr)
            raise CloseSpider("failed", error=True) from None
        return
        yield  # Scrapy wants a generator

    async def _do_each(self, tools: Tools, waiting: Iterator[str]) -> None:
        for errand in waiting:
            print(json.dumps([errand, await self.do(tools, errand)]), flush=True)


class CheckSpider(Errands):
    name = "check"

    async def do(self, tools: Tools, errand: str) -> dict[str, Any]:
        try:
            arrival = await tools.fetch_article(errand, "check", monotonic() + SITE_SECONDS, _is_harmless)
        except Rejected as rejected:
            led_to_action = rejected.rejection is Rejection.OFF_SITE
            return {
                "final_url": rejected.url,
                "rejection": Rejection.NOT_AN_ARTICLE if led_to_action else rejected.rejection,
            }
        except OutOfTime:
            return {"final_url": errand, "rejection": Rejection.UNREACHABLE}
        health = self.health.get(str(arrival.article.site))
        if health and health.problem == Problem.PARKED:
            return {"final_url": arrival.final_url, "rejection": Rejection.PARKED}
        with tools.db.write() as connection:
            return {"final_url": arrival.final_url, "article_id": store(connection, arrival).article_id}


class FeedSpider(Errands):
    name = "feed"

    async def do(self, tools: Tools, errand: str) -> dict[str, Any]:
        with suppress(Rejected, OutOfTime):
            download = await tools.fetcher.get(errand, Terms(monotonic() + SITE_SECONDS, _is_harmless))
            if (await tools.read(tasks.read_listing, download, now(), 0)).kind == "feed":
                return {"body": b64encode(download.body).decode()}
        return {}


class ProbeSpider(Errands):
    name = "probe"

    async def do(self, tools: Tools, errand: str) -> dict[str, Any]:
        health = Health(errand)
        visit = Visit(
            tools, Recorder(tools.db), tools.site_list.sites[errand], health, monotonic() + SITE_SECONDS
        )
        health.diagnose(*await visit.discover())
        if not health.problem and not visit.listed:
            health.diagnose(Problem.SILENT, "no article has been found")
        return {
            "articles_found": visit.listed,
            "problem": health.problem,
            "cause": health.cause,
            "advice": health.advice,
        }


def _is_harmless(url: str) -> bool:
    return not is_action_link(url)
