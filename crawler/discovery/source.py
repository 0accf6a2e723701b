"""Tells feeds, sitemaps and pages apart by their content, since servers often mislabel them."""

import re
import zlib
from collections.abc import Iterable, Mapping
from itertools import islice

from corpus.records import Rejection
from crawler.discovery.feeds import json_feed_links, xml_feed_links
from crawler.discovery.pages import read_page
from crawler.discovery.records import MAX_LINKS, MAX_SOURCE_BYTES, Link, Source
from crawler.discovery.sitemaps import index_links, may_list_articles, sitemap_links, text_links
from crawler.extraction.page import decode, parse_page
from crawler.extraction.url_shape import is_plainly_no_article
from crawler.extraction.walls import is_challenge

ROOT_SEARCH_LENGTH = 20_000  # servers put comments and PHP warnings before the root element

_GZIP_MAGIC = b"\x1f\x8b"
_ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|feed|RDF|urlset|sitemapindex|(?i:html|head|body))[\s>]")


def read_source(body: bytes, url: str, headers: Mapping[str, str]) -> Source:
    """The links in a response. Of a source with over MAX_LINKS, the first so many are read."""
    if is_challenge(headers):
        return Source("page", rejection=Rejection.CHALLENGE)
    if body.startswith(_GZIP_MAGIC):
        try:
            # Unlike gzip.decompress, this is bounded, and reads a truncated file as far as it goes.
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_SOURCE_BYTES + 1)
        except zlib.error:
            return Source("unknown")
    if len(body) > MAX_SOURCE_BYTES:
        return Source("unknown", rejection=Rejection.TOO_LARGE)
    text = decode(body, url, headers).lstrip()
    if text.startswith("{"):
        links = json_feed_links(text, url)
        return Source("unknown") if links is None else Source("feed", _articles(links))
    if text.startswith(("http://", "https://")):
        return Source("sitemap", _articles(text_links(text)))
    root = _ROOT.search(text, 0, ROOT_SEARCH_LENGTH)
    if root and root[1] in ("rss", "feed", "RDF"):
        return Source("feed", _articles(xml_feed_links(text[root.start() :], url)))
    if root and root[1] == "urlset":
        return _sitemap(_distinct(sitemap_links(text[root.start() :], url)))
    if root and root[1] == "sitemapindex":
        links = _distinct(index_links(text[root.start() :], url))
        return Source("sitemap_index", sitemaps=[link for link in links if may_list_articles(link.url)])
    page = parse_page(text, url)
    return read_page(page) if page else Source("unknown")


def _sitemap(links: list[Link]) -> Source:
    if links and all(link.url.endswith((".xml", ".xml.gz")) for link in links):  # an index, misspelled
        return Source("sitemap_index", sitemaps=[link for link in links if may_list_articles(link.url)])
    return Source("sitemap", _articles(links))


def _articles(links: Iterable[Link]) -> list[Link]:
    return [link for link in _distinct(links) if not is_plainly_no_article(link.url)]


def _distinct(links: Iterable[Link]) -> list[Link]:
    first: dict[str, Link] = {}
    for link in islice(links, MAX_LINKS):
        first.setdefault(link.url, link)
    return list(first.values())
