"""Reads the entries of a feed or sitemap, however sloppy, one at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from io import BytesIO

from lxml import etree

from corpus.utils.dates import date_as_written, in_utc
from corpus.utils.text import one_line
from corpus.utils.urls import clean_url, host_of
from crawler.discovery.parsers.links import Link
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement

TAG = re.compile(r"</?\w+[^<>]*>")
# Not html.unescape on the whole URL, which would read "&copy=1" as a copyright sign.
_REFERENCE = re.compile(r"&(?:amp;)*(?:apos;|quot;|#[0-9]{1,7};|#x[0-9a-fA-F]{1,6};)?")
_NUMBERED_TAG = re.compile(r"</?\d\w{0,20}/?>")  # such as <640x480>, whose end would close its parent


def entries(xml: str, *names: str) -> Iterator[etree._Element]:
    """Elements with these names, in any namespace. `xml` starts at its root, so it can declare no entity."""
    complete = xml[: xml.rfind(">") + 1]  # a truncated file must not give a truncated URL
    # A bare & is an error, after which libxml2 drops even &amp;. So references are left for make_link.
    stream = BytesIO(_NUMBERED_TAG.sub("", complete).replace("&", "&#38;").encode(errors="replace"))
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


def make_link(
    href: str, base: str, published: str = "", modified: str = "", announced: Announcement = NO_ANNOUNCEMENT
) -> Link | None:
    href, published, modified = map(_unescape, (href.strip(), published, modified))
    if href.startswith(("http://", "https://")):
        base = ""  # joining is slow, and nearly every link is absolute
    elif href.startswith("www.") or (base and href.startswith(f"{host_of(base)}/")):
        href = f"//{href}"
    if not (url := href and clean_url(href, base)):
        return None
    dates = [date_as_written(published), date_as_written(modified)]
    if (first := dates[0] or dates[1]) and not first.tzinfo and announced is not NO_ANNOUNCEMENT:
        announced = announced._replace(is_local_time=True)
    published_at, modified_at = (date and in_utc(date) for date in dates)
    return Link(url, published_at, modified_at, announced)


def html_of(element: etree._Element) -> str:
    """The HTML in a field, whether that is escaped, in CDATA, or XHTML."""
    if len(element):
        children = (etree.tostring(child, encoding=str).replace("&amp;", "&") for child in element)
        return (element.text or "") + "".join(children)
    text = element.text or ""
    return text.replace("&#38;", "&") if "<" in text else unescape(text.replace("&#38;", "&"))


def plain_text(field: str) -> str:
    """A title or name without its escapes and tags."""
    return one_line(unescape(TAG.sub("", unescape(field.replace("&#38;", "&")))))


def _unescape(text: str) -> str:
    """Undo XML's escaping, however often it was applied. CDATA still holds what `entries` put there."""
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda found: unescape(found[0].replace("amp;", "")), text.replace("&#38;", "&"))
