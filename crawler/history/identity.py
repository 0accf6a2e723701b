"""What a page shows of who runs its site: its name, its links and its accounts. Runs in a pool process."""

import re
from itertools import filterfalse
from typing import NamedTuple

from corpus.rejections import Rejection
from corpus.utils.urls import clean_url, host_of, url_key
from crawler.discovery.parsers.html_links import read_page
from crawler.download.response import Download
from crawler.extraction.identifiers import find_identifiers
from crawler.extraction.metadata.title import TITLE_SEPARATOR
from crawler.extraction.page import parse_response

LINKS_KEPT = 300
LINKS_IN_COMMON = 4  # any two WordPress sites may share a few, such as /category/news
API_RELATION = "https://api.w.org/"

_COMMON_WORD = re.compile("home|homepage|index|welcome|to|the|news|blog|com|www|and|of")
_API_HEADER = re.compile(rf'<([^>]+)>;\s*rel="?{re.escape(API_RELATION)}')


class Identity(NamedTuple):
    names: list[list[str]]  # the words of each part of its title
    links: list[str]  # to its own site, by url_key
    identifiers: list[str]
    articles: list[str]
    feeds: list[str]
    wordpress_api: str | None

    def likeness(self, other: Identity) -> float:
        """From 1 up, the two are taken for one outlet's."""
        return (
            len({*self.identifiers} & {*other.identifiers})
            + (self._has_name_of(other) or other._has_name_of(self))
            + len({*self.links} & {*other.links}) / LINKS_IN_COMMON
        )

    def has_other_owner(self, other: Identity) -> bool:
        """Nothing can be told of a page without a name, such as an application's shell."""
        shares_article = not {*self.articles}.isdisjoint(other.articles)
        return bool(self.names and other.names) and not shares_article and self.likeness(other) < 1

    def _has_name_of(self, other: Identity) -> bool:
        words = {word for name in self.names for word in name}
        return any(sum(word in words for word in name) > len(name) / 2 for name in other.names)


def read_identity(download: Download) -> Identity | Rejection:
    page = parse_response(download.body, download.url, download.headers)
    if not page:
        return Rejection.NOT_HTML
    source = read_page(page)
    if source.rejection:
        return source.rejection
    parts = [*TITLE_SEPARATOR.split(page.title), page.first("og:site_name")]
    names = [list(filterfalse(_COMMON_WORD.fullmatch, re.findall(r"\w+", p.casefold()))) for p in parts]
    articles = [link.url for link in source.articles if host_of(link.url) == page.host]
    sections = [url for url in source.sections if host_of(url) == page.host]
    roots = _API_HEADER.findall(download.headers.get("link", ""))
    roots += [link.get("href", "") for link in page.links if link.get("rel") == API_RELATION]
    return Identity(
        [name for name in names if name],
        [url_key(url) for url in (sections + articles)[:LINKS_KEPT]],
        list(find_identifiers(download.body)),
        articles[:LINKS_KEPT],
        source.feeds,
        clean_url(roots[0], page.url) if roots else None,
    )
