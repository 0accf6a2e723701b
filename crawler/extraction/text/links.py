"""The hosts that an article's text links to."""

import re
from functools import lru_cache
from itertools import islice

from lxml.html import HtmlElement

from corpus.utils.urls import clean_url, host_of
from crawler.extraction.page import raw_text_of, tidy
from crawler.extraction.text.paragraphs import Body

MAX_LINKS = 500  # each costs a search of the text

_SHARING = re.compile(r"[/.](?:share\w*|intent|submit|send|pin/create)\b[^?]*\?|//wa\.me/|addtoany|addthis")


def linked_hosts(bodies: list[Body], text: str) -> tuple[str, ...]:
    """The other hosts that the links within `text` lead to."""
    external = (
        (link, href)
        for body in bodies
        for part in body.region.parts
        for link in part.iter("a")
        if (href := link.get("href", "").strip()).startswith(("http://", "https://", "//"))
    )
    hosts = {bodies[0].page.host: None}
    for link, href in islice(external, MAX_LINKS):
        host = _host(href.split("/")[2])
        if host and host not in hosts and _is_in(text, link) and not _SHARING.search(href[:200]):
            hosts[host] = None
    return tuple(hosts)[1:]


@lru_cache(maxsize=1024)
def _host(authority: str) -> str | None:
    url = clean_url(f"https://{authority}")
    return url and host_of(url)


def _is_in(text: str, link: HtmlElement) -> bool:
    """Whether the link's words are in the text with their neighbours, not just somewhere by chance."""
    words = raw_text_of(link)
    previous = link.getprevious()
    before = (link.getparent().text if previous is None else previous.tail) or ""
    return bool(words.strip()) and tidy(before[-20:] + words + (link.tail or "")[:20]) in text
