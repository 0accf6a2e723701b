"""The URLs in sitemaps and their indexes."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from crawler.discovery.records import Link
from crawler.discovery.xml import entries, make_link, name_of

_OTHER_CONTENT = re.compile(
    r"tags?|authors?|autor(?:en|es)?|users?|categor(?:y|ies|ias?)|taxonom(?:y|ies)|topics?|themen"
    r"|images?|videos?|attachments?"
)
_ARTICLE_CONTENT = re.compile(r"news|articles?|posts|stor(?:y|ies)")


def sitemap_links(xml: str, url: str) -> Iterator[Link]:
    return _links(xml, url, "url")


def index_links(xml: str, url: str) -> Iterator[Link]:
    return _links(xml, url, "sitemap")


def text_links(text: str) -> Iterator[Link]:
    return filter(None, (make_link(line[0], "") for line in re.finditer(r"[^\r\n]+", text)))


def may_list_articles(sitemap_url: str) -> bool:
    """False if the sitemap's name says that it holds tags, authors, categories or media."""
    parts = urlsplit(sitemap_url)
    words = re.findall("[a-z]+", f"{parts.path} {parts.query}".lower().replace("sitemap", " "))
    return not any(map(_OTHER_CONTENT.fullmatch, words)) or any(map(_ARTICLE_CONTENT.fullmatch, words))


def _links(xml: str, url: str, entry_name: str) -> Iterator[Link]:
    for entry in entries(xml, entry_name):
        href, published, modified = entry.text or "", "", ""  # some indexes leave out <loc>
        for child in entry:
            name = name_of(child)
            if name == "loc" and not href.strip():
                href = child.text or ""
            elif name == "lastmod":
                modified = child.text or ""
            elif name == "news":
                published = next(
                    (field.text or "" for field in child if name_of(field) == "publication_date"), ""
                )
        if link := make_link(href, url, published, modified):
            yield link
