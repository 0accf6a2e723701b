"""What all spiders share."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings

from classifier.versions.active import stored_model
from corpus.errors import NewssiftError
from corpus.utils.text import did_you_mean
from corpus.workspace import Workspace
from crawler.download.middleware import SafetyMiddleware
from crawler.pipelines import StorePipeline
from crawler.pool import tasks
from crawler.runs.context import CrawlContext
from crawler.warc.recorder import WarcRecorder

ABOVE_COMMAND_LINE = 100  # Scrapy's highest priority for a setting is 40
LAST_COMPONENTS = {"DOWNLOADER_MIDDLEWARES": SafetyMiddleware, "ITEM_PIPELINES": StorePipeline}


class BaseSpider(Spider):
    """Sets up the fetcher, the pool and the last pipeline, and refuses unknown `-a` arguments."""

    arguments: tuple[str, ...] = ()
    loads_encoder = True  # or else the articles of a model that has one are stored without scores
    context: CrawlContext
    store: StorePipeline

    def __init__(self, **given: Any) -> None:
        super().__init__(**{name: given.pop(name) for name in self.arguments if name in given})
        self._unknown = list(given)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # Our own throttle takes over the limit for each site. Scrapy would also keep only that many
        # connections to a host, and a proxy is one host for every site.
        settings.set("REQUESTS_PER_SITE", settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), "spider")
        settings.set(
            "CONCURRENT_REQUESTS_PER_DOMAIN", settings.getint("CONCURRENT_REQUESTS") or 128, "spider"
        )
        settings.set("DOWNLOAD_VERIFY_CERTIFICATES", True, ABOVE_COMMAND_LINE)
        for name, component in LAST_COMPONENTS.items():
            last = max(filter(None, settings.getwithbase(name).values()), default=0) + 1
            settings.set(name, settings.getdict(name) | {component: last}, ABOVE_COMMAND_LINE)

    def refuse_unknown_arguments(self) -> None:
        for name in self._unknown:
            raise NewssiftError(f"`-a {name}` is unknown. {did_you_mean(name, self.arguments)}")
        for name in self.arguments:  # Scrapy keeps only the last
            if sum(typed.removeprefix("-a").startswith(f"{name}=") for typed in sys.argv) > 1:
                raise NewssiftError(f"`-a {name}` is given twice. Put commas between sites: `-a site=A,B`.")

    @contextmanager
    def open_context(self, workspace: Workspace) -> Iterator[CrawlContext]:
        with ExitStack() as stack:
            folder = workspace.settings.warc_folder
            warc = WarcRecorder(workspace.folder / Path(folder).expanduser()) if folder else None
            if warc:
                stack.enter_context(closing(warc))
            model = stored_model(workspace.db)
            is_usable = model and (self.loads_encoder or not model.has_encoder)
            pool = stack.enter_context(tasks.scoring_pool(model if is_usable else None))
            store = self.crawler.get_item_pipeline(StorePipeline)
            assert store
            self.store = store
            self.context = store.context = CrawlContext(self.crawler, workspace, pool, warc)
            yield self.context
