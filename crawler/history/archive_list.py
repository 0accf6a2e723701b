"""Queues the first capture of each page of a scope that may be one of the period's articles."""

import re
from collections.abc import Callable
from datetime import datetime
from urllib.parse import urlsplit

from corpus.history.checkpoints import DONE, Checkpoints
from corpus.history.queue import PastLink, Queue
from corpus.utils.dates import now
from corpus.utils.urls import clean_url
from crawler.history.dates import past_link
from crawler.history.tenure import Tenure
from crawler.history.wayback import PAGES, Capture, Wayback
from crawler.url_rules import page_kind
from crawler.url_rules.action_links import is_action_link

ARCHIVE = "archive"
_NO_ARTICLE = re.compile(
    r"/(?:feed|embed|trackback|print|comment-page-\d+|(?:199|20\d)\d(?:/\d\d?){0,2})/?$|/wp-(?:json|content)/"
)
_NO_ARTICLE_TESTS = (
    page_kind.is_home,
    page_kind.is_index,
    page_kind.is_pagination,
    page_kind.is_service,
    page_kind.is_file,
    is_action_link,
)


async def read_archive_list(
    wayback: Wayback,
    queue: Queue,
    checkpoints: Checkpoints,
    tenure: Tenure,
    owns: Callable[[str], bool],
    undated_until: datetime | None,
) -> None:
    """A page that only the archive names, without a date, counts if it was captured by `undated_until`."""
    # Captures from before the period are listed too, since they show which pages are older.
    options = (
        ("matchType", "prefix" if "/" in queue.scope else "domain"),
        ("from", tenure.start),
        ("to", tenure.end or now()),
        *PAGES,
        ("collapse", "urlkey"),
    )
    while (key := checkpoints.get(ARCHIVE)) != DONE:
        captures, key = await wayback.search(queue.scope, *options, resume_key=key)
        likely: list[PastLink] = []
        others: list[PastLink] = []
        for link in (_link(capture) for capture in captures if tenure.covers(capture.at)):
            if owns(link.url):
                is_late = undated_until and not link.earliest and link.latest > undated_until
                (likely if may_be_article(link.url) and not is_late else others).append(link)
        queue.add(likely, only_if_known=others)
        checkpoints.set(ARCHIVE, key or DONE)


def may_be_article(url: str) -> bool:
    """Looser than `looks_like_article`, which counts on a link's text when a slug is short."""
    if urlsplit(url).query:  # an article's own, or only a variant such as ?replytocom=7
        return page_kind.looks_like_article(url) and not page_kind.looks_like_article(url.partition("?")[0])
    return not (_NO_ARTICLE.search(urlsplit(url).path) or any(test(url) for test in _NO_ARTICLE_TESTS))


def _link(capture: Capture) -> PastLink:
    link = past_link(str(clean_url(capture.url)), seen_at=capture.at)
    link.captured_at, link.captured_url = capture.at, capture.url
    return link
