"""What all spiders share."""

from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings

from crawler.pool.pool import collect_garbage_seldom


class BaseSpider(Spider):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        collect_garbage_seldom()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """Hand the limit for each site to our own pacing.

        Scrapy also keeps only that many connections to a host, and a proxy is one host for every site.
        """
        super().update_settings(settings)
        settings.set("REQUESTS_PER_SITE", settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), "spider")
        settings.set(
            "CONCURRENT_REQUESTS_PER_DOMAIN", settings.getint("CONCURRENT_REQUESTS") or 128, "spider"
        )
