"""Reads the entries of a feed or sitemap, however sloppy, one at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from lxml import etree

from corpus.dates import parse_date
from corpus.urls import clean_url
from crawler.discovery.records import Link

# After its first error libxml2 drops every entity, even &amp;, but still reads character references.
_AMPERSAND = re.compile(r"&(?:amp;|(?!#[0-9]{1,7};|#x[0-9a-fA-F]{1,6};))")


def entries(xml: str, *names: str) -> Iterator[etree._Element]:
    """Elements with these names, in any namespace. `xml` starts at its root, so it can declare no entity."""
    complete = xml[: xml.rfind(">") + 1]  # a truncated file must not give a truncated URL
    stream = BytesIO(_AMPERSAND.sub("&#38;", complete).encode(errors="replace"))
    tags = [f"{{*}}{name}" for name in names]
    with suppress(etree.XMLSyntaxError):  # what came before the fault is still good
        for _, entry in etree.iterparse(
            stream,
            tag=tags,
            recover=True,
            resolve_entities=False,
            remove_comments=True,
            remove_pis=True,
            huge_tree=True,
        ):
            yield entry
            entry.clear()


def name_of(element: etree._Element) -> str:
    """The tag without its namespace, or without a prefix that was never declared."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def make_link(href: str, base: str, published: str = "", modified: str = "") -> Link | None:
    # An ampersand is still escaped if it stood in CDATA, or was escaped twice.
    href = href.replace("&#38;", "&").replace("&amp;", "&").strip()
    url = clean_url(href, "" if href.startswith(("http://", "https://")) else base) if href else None
    if not url:
        return None
    return Link(url, parse_date(published) if published else None, parse_date(modified) if modified else None)
