"""Tells feeds, sitemaps and pages apart by their content, since servers often mislabel them."""

import re
import zlib
from collections.abc import Iterable, Mapping

from corpus.rejections import Rejection
from corpus.utils.encoding import decode_page
from crawler.discovery.parsers.feeds import read_json_feed, read_xml_feed
from crawler.discovery.parsers.html_links import read_page
from crawler.discovery.parsers.links import MAX_SOURCE_BYTES, Link, Source
from crawler.discovery.parsers.sitemaps import index_links, may_list_articles, sitemap_links, text_links
from crawler.extraction.page import parse_page
from crawler.extraction.walls import is_challenge
from crawler.url_rules.page_kind import is_plainly_no_article

ROOT_SEARCH_LENGTH = 20_000  # servers put comments and PHP warnings before the root element

_GZIP_MAGIC = b"\x1f\x8b"
_ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|feed|RDF|urlset|sitemapindex|(?i:html|head|body))[\s>]")


def read_source(body: bytes, url: str, headers: Mapping[str, str]) -> Source:
    """The links in a response."""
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
    text = decode_page(body, url, headers).lstrip()
    if text.startswith("{"):
        return _tidied(read_json_feed(text, url) or Source("unknown"))
    if text.startswith(("http://", "https://")):
        return _sitemap(text_links(text))
    root = _ROOT.search(text, 0, ROOT_SEARCH_LENGTH)
    if root and root[1] in ("rss", "feed", "RDF"):
        return _tidied(read_xml_feed(text[root.start() :], url))
    if root and root[1] == "urlset":
        return _sitemap(sitemap_links(text[root.start() :], url))
    if root and root[1] == "sitemapindex":
        return _index(index_links(text[root.start() :], url))
    page = parse_page(text, url)
    return read_page(page) if page else Source("unknown")


def _sitemap(links: list[Link]) -> Source:
    if links and all(link.url.endswith((".xml", ".xml.gz")) for link in links):  # an index, misspelled
        return _index(links)
    return _tidied(Source("sitemap", links))


def _index(links: list[Link]) -> Source:
    return Source(
        "sitemap_index", sitemaps=[link for link in _distinct(links) if may_list_articles(link.url)]
    )


def _tidied(source: Source) -> Source:
    source.articles = [link for link in _distinct(source.articles) if not is_plainly_no_article(link.url)]
    return source


def _distinct(links: Iterable[Link]) -> list[Link]:
    first: dict[str, Link] = {}
    for link in links:
        first.setdefault(link.url, link)
    return list(first.values())
