"""Downloads somebody else's list of sites, for `blacklist import`."""

from base64 import b64encode
from time import monotonic
from typing import Any

from corpus.blacklist.importers.reader import MAX_MEGABYTES
from crawler.download.fetcher import FetchOptions
from crawler.download.response import OutOfTime, Rejected
from crawler.runs.context import CrawlContext
from crawler.runs.run import SITE_SECONDS
from crawler.spiders.on_demand import OnDemandSpider


class ListFileSpider(OnDemandSpider):
    name = "list-file"

    async def do(self, context: CrawlContext, job: str) -> dict[str, Any]:
        options = FetchOptions(monotonic() + SITE_SECONDS, max_bytes=MAX_MEGABYTES * 2**20)
        try:
            download = await context.fetcher.get(job, options)
        except Rejected as rejected:
            return {"obstacle": rejected.rejection.explanation}
        except OutOfTime:
            return {"obstacle": "the site did not answer in time"}
        return {"body": b64encode(download.body).decode()}
