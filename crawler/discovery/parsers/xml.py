"""Reads the entries of a feed or sitemap, however sloppy, one at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from io import BytesIO

from lxml import etree

from corpus.utils.dates import parse_date
from corpus.utils.urls import clean_url
from crawler.discovery.parsers.links import Link

# Not html.unescape on the whole URL, which would read "&copy=1" as a copyright sign.
_REFERENCE = re.compile(r"&(?:amp;)*(?:apos;|quot;|#[0-9]{1,7};|#x[0-9a-fA-F]{1,6};)?")


def entries(xml: str, *names: str) -> Iterator[etree._Element]:
    """Elements with these names, in any namespace. `xml` starts at its root, so it can declare no entity."""
    complete = xml[: xml.rfind(">") + 1]  # a truncated file must not give a truncated URL
    # A bare & is an error, after which libxml2 drops even &amp;. So references are left for make_link.
    stream = BytesIO(complete.replace("&", "&#38;").encode(errors="replace"))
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
    href, published, modified = map(_unescape, (href.strip(), published, modified))
    # Joining is slow, and nearly every link is absolute.
    url = href and clean_url(href, "" if href.startswith(("http://", "https://")) else base)
    return Link(url, parse_date(published), parse_date(modified)) if url else None


def _unescape(text: str) -> str:
    """Undo XML's escaping, however often it was applied. CDATA still holds what `entries` put there."""
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda found: unescape(found[0].replace("amp;", "")), text.replace("&#38;", "&"))
