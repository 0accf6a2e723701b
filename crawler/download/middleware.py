"""The last downloader middleware. It checks the requests that other middlewares make or rewrite."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler

CHECKED_URL = "checked_url"  # in a request's meta: the URL that the fetcher has already checked


class SafetyMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler: Any = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get(CHECKED_URL) != request.url:
            await self._crawler.spider.context.fetcher.check_request(request.url)
