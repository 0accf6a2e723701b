"""Stores articles, as the last of the item pipelines.

An item is a dict with the names of `scored_articles`. The pipelines in ITEM_PIPELINES come first, and may
raise DropItem, change the EDITABLE fields, or add fields for the feed export.
"""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from corpus.articles.search import Row, rows_by_id
from corpus.articles.store import Stored, score_columns, store_all
from corpus.crawl_state.links import mark_rejected
from corpus.records import IncomingArticle
from corpus.rejections import Rejection
from corpus.utils.text import printable
from crawler.runs.context import CrawlContext

EDITABLE: dict[str, Any] = {"title": str, "text": str, "authors": str | None, "language": str | None}
EDITABLE |= {"published_at": datetime | None, "opted_out": bool}
BATCH_SECONDS = 0.25


@dataclass
class _Submission:
    incoming: IncomingArticle
    outcome: Stored | Rejection | None = None


# Not a field of the item, since a pipeline may return a new item in its place.
_submission: ContextVar[_Submission] = ContextVar("submission")


class StorePipeline:
    """Writes articles and rejections, many to a transaction. After a kill, the unwritten are still due."""

    context: CrawlContext  # the spider sets it once the corpus is open

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._articles: list[tuple[_Submission, asyncio.Future[Row | None]]] = []
        self._rejections: list[tuple[str, str, Rejection]] = []
        self._fault: Exception | None = None
        self.failed_items = 0  # a pipeline raised, and Scrapy has logged it

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(crawler)
        crawler.signals.connect(pipeline._item_dropped, signals.item_dropped)
        return pipeline

    async def submit(self, incoming: IncomingArticle) -> Stored | Rejection | None:
        """Send an article through every pipeline. None if one raised, which leaves its link due."""
        await self.context.fetcher.wait_if_closing()  # the pipelines may have closed
        _submission.set(submission := _Submission(incoming))
        await self._crawler.engine.scraper.start_itemproc_async(self._item(incoming), response=None)
        if self._fault:
            raise self._fault
        self.failed_items += submission.outcome is None
        return submission.outcome

    def reject(self, url: str, site: str, rejection: Rejection) -> None:
        self._flush_soon()
        self._rejections.append((url, site, rejection))
        self._crawler.stats.inc_value(f"rejections/{rejection}")

    async def process_item(self, item: Any) -> Row:
        """Waits for the batch's commit, and returns the stored row."""
        submission, fields = _submission.get(), dict(ItemAdapter(item))
        await self._apply_edits(submission.incoming, fields)
        self._flush_soon()
        self._articles.append((submission, committed := asyncio.Future[Row | None]()))
        if not (row := await committed):
            raise DropItem("It is not new.")
        return row | {name: value for name, value in fields.items() if name not in row}

    def flush(self) -> None:
        """Write what waits. Raises the fault of any earlier batch too."""
        self._write_batch()
        if self._fault:
            raise self._fault

    def _item(self, incoming: IncomingArticle) -> Row:
        article = incoming.article
        listed = self.context.site_list.sites.get(str(article.site))
        item = {name: getattr(article, name) for name in ("url", "site", *EDITABLE)}
        return (
            item
            | score_columns(incoming.score)
            | {"site_label": listed and listed.label, "origin": incoming.origin}
        )

    async def _apply_edits(self, incoming: IncomingArticle, fields: Row) -> None:
        edits = {name: fields[name] for name in EDITABLE if name in fields}
        if edits := {
            name: value for name, value in edits.items() if value != getattr(incoming.article, name)
        }:
            if wrong := [name for name, value in edits.items() if not isinstance(value, EDITABLE[name])]:
                raise TypeError(f"An item's {wrong[0]} must be {EDITABLE[wrong[0]]}.")
            safe: Row = {name: printable(v) if isinstance(v, str) else v for name, v in edits.items()}
            incoming.article = replace(incoming.article, **safe)
            incoming.fingerprint, incoming.score = await self.context.analyse(incoming.article)

    def _item_dropped(self) -> None:
        submission = _submission.get()
        submission.outcome = submission.outcome or Rejection.DROPPED

    def _flush_soon(self) -> None:
        if not self._articles and not self._rejections:
            asyncio.get_running_loop().call_later(BATCH_SECONDS, self._write_batch)

    def _write_batch(self) -> None:
        articles, rejections, self._articles, self._rejections = self._articles, self._rejections, [], []
        rows: dict[int, Row] = {}
        try:
            if (articles or rejections) and not self._fault:
                rows = self._write([submission for submission, _ in articles], rejections)
        except Exception as error:  # raised here, it would be lost in the event loop
            self._fault = error
        for submission, committed in articles:
            if not committed.cancelled():
                committed.set_result(rows.get(id(submission)))

    def _write(
        self, submissions: list[_Submission], rejections: list[tuple[str, str, Rejection]]
    ) -> dict[int, Row]:
        with self.context.db.write() as connection:
            for rejection in rejections:
                mark_rejected(connection, *rejection)
            changed, batch = {}, [submission.incoming for submission in submissions]
            self.context.list_edits.reassign(connection, [incoming.article for incoming in batch])
            outcomes = store_all(connection, batch)
            for submission, stored in zip(submissions, outcomes, strict=True):
                submission.outcome = stored
                if stored.outcome in ("new", "revised"):
                    changed[id(submission)] = stored.article_id
            return dict(zip(changed, rows_by_id(connection, list(changed.values())), strict=True))
