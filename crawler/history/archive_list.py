"""Queues the first capture of each page of a scope that may be one of the period's articles."""

from collections.abc import Callable
from datetime import datetime

from corpus.crawl_state.links import link_key
from corpus.history.checkpoints import DONE, Checkpoints
from corpus.history.queue import PastLink, Queue
from corpus.utils.dates import now
from corpus.utils.urls import clean_url
from crawler.history.addresses import may_be_article, past_link
from crawler.history.tenure import Tenure
from crawler.history.wayback import Capture, Wayback, all_pages_of

ARCHIVE = "archive"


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
        *all_pages_of(queue.scope),
        ("from", tenure.start),
        ("to", tenure.end or now()),
        ("collapse", "urlkey"),
    )
    seen: set[int] = set()  # a search's next page may begin with later captures of the last one's URL
    while (key := checkpoints.get(ARCHIVE)) != DONE:
        captures, key = await wayback.search(queue.scope, *options, resume_key=key)
        likely: list[PastLink] = []
        others: list[PastLink] = []
        for link in (_link(each) for each in captures if each.status == "200" and tenure.covers(each.at)):
            if owns(link.url) and link_key(link.url) not in seen:
                seen.add(link_key(link.url))
                is_late = undated_until and not link.earliest and link.latest > undated_until
                (likely if may_be_article(link.url) and not is_late else others).append(link)
        queue.add(likely, only_if_known=others)
        checkpoints.set(ARCHIVE, key or DONE)


def _link(capture: Capture) -> PastLink:
    link = past_link(str(clean_url(capture.url)), seen_at=capture.at)
    link.captured_at, link.captured_url = capture.at, capture.url
    return link
