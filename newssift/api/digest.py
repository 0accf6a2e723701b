"""Writes the recent articles worth keeping as Markdown, HTML or Atom."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape
from pathlib import Path
from textwrap import shorten
from typing import Literal
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5
from xml.etree import ElementTree

from corpus.articles.digest_query import digest_rows
from corpus.articles.search import Row
from corpus.db.schema import now
from corpus.errors import NewssiftError
from corpus.utils.files import write_bytes
from corpus.utils.text import one_line
from corpus.utils.urls import clean_url
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.api.workspace import output_path

Format = Literal["markdown", "html", "atom"]

MAX_DAYS = 36_500
MAX_STORIES = 10_000  # far more than anyone reads; `export` has no limit
BLURB_CHARACTERS = 280  # enough to choose by, and no more than may be quoted
NOTHING_NEW = "No articles to keep were published in this period."

_SUFFIXES: dict[str, Format] = {".html": "html", ".htm": "html", ".atom": "atom", ".xml": "atom"}
# Marks that act anywhere, those that act at the start of a line, and what would make a bare URL a link.
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|~&$@{]|^[#+=-]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\.|#$")


@dataclass(frozen=True)
class _Item:
    url: str
    title: str
    site: str
    authors: str
    published: datetime
    blurb: str

    @property
    def byline(self) -> str:
        return f"{self.site}, {self.published.day} {self.published:%B %Y}"


def digest(
    topic: str | None = None,
    *,
    days: float = 7,
    limit: int = 50,
    format: Format | None = None,
    title: str | None = None,
    output: str | Path | None = None,
    workspace: WorkspaceLike = None,
) -> str:
    """The articles of the last `days` whose decision is `keep`, one for each story, newest first.

    `topic` is a search. The text is also written to `output`, whose ending gives the default `format`.
    """
    format = format or _SUFFIXES.get(Path(output or "").suffix.lower(), "markdown")
    if format not in _WRITERS:
        raise NewssiftError(f"A digest's format is markdown, html or atom, not {format!r}.")
    if not 0 < days <= MAX_DAYS or not 0 < limit <= MAX_STORIES:
        raise NewssiftError(f"A digest covers up to {MAX_DAYS:,} days, and 1 to {MAX_STORIES:,} stories.")
    # A date further ahead than any time zone is a mistake, and would head every digest until then.
    since, until = now() - timedelta(days), now() + timedelta(days=1)
    opened = open_workspace(workspace)
    with opened.db.read() as connection:
        items = list(filter(None, map(_item, digest_rows(connection, topic, since, until, limit))))
    text = _WRITERS[format](one_line(title or (f"News digest: {topic}" if topic else "News digest")), items)
    if output:
        write_bytes(output_path(output, opened), text.encode())
    return text


def _item(row: Row) -> _Item | None:
    if not (url := clean_url(row["url"])):
        return None
    opening = one_line(row["text"][: 4 * BLURB_CHARACTERS].removeprefix(f"{row['title']}\n"))
    blurb = shorten(opening, BLURB_CHARACTERS, placeholder="…", break_on_hyphens=False)
    if blurb == "…":  # a script without spaces
        blurb = opening[:BLURB_CHARACTERS] + blurb
    site, authors = one_line(row["site"] or ""), one_line(row["authors"] or "")
    return _Item(url, one_line(row["title"]) or url, site, authors, row["published_at"], blurb)


def _markdown(title: str, items: list[_Item]) -> str:
    def plain(text: str) -> str:
        return _MARKDOWN_MARK.sub(r"\\\g<0>", text)

    def target(url: str) -> str:
        return re.sub(r"&(?=#?\w+;)", r"\\&", quote(url, safe="%/?:@!$&'*+,;=[]"))

    blocks = [
        f"## [{plain(item.title)}]({target(item.url)})\n\n*{plain(item.byline)}*\n\n{plain(item.blurb)}"
        for item in items
    ]
    return "\n\n".join([f"# {plain(title)}", *(blocks or [NOTHING_NEW])]) + "\n"


def _html(title: str, items: list[_Item]) -> str:
    # Styles are inline, since mail programs drop style sheets.
    blocks = [
        f"""<div style="margin:0 0 28px">
<h2 style="margin:0;font-size:19px"><a href="{escape(item.url)}">{escape(item.title)}</a></h2>
<p style="margin:4px 0;font-size:14px;color:#595959">{escape(item.byline)}</p>
<p style="margin:0">{escape(item.blurb)}</p>
</div>"""
        for item in items
    ]
    body = "\n".join(blocks or [f"<p>{NOTHING_NEW}</p>"])
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
</head>
<body style="max-width:640px;margin:0 auto;padding:16px;font:16px/1.5 system-ui,sans-serif">
<h1 style="font-size:26px">{escape(title)}</h1>
{body}
</body>
</html>
"""


def _atom(title: str, items: list[_Item]) -> str:
    """RFC 4287 wants an id, a title and a time of the feed and of each entry, and an author."""

    def add(parent: ElementTree.Element, author: str, **texts: str) -> None:
        for name, text in texts.items():
            ElementTree.SubElement(parent, name).text = text
        ElementTree.SubElement(ElementTree.SubElement(parent, "author"), "name").text = author

    feed = ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom")
    add(feed, "newssift", id=uuid5(NAMESPACE_URL, title).urn, title=title, updated=now().isoformat())
    for item in items:
        element, time = ElementTree.SubElement(feed, "entry"), item.published.isoformat()
        texts = {
            "id": item.url,
            "title": item.title,
            "published": time,
            "updated": time,
            "summary": item.blurb,
        }
        add(element, item.authors or item.site, **texts)
        ElementTree.SubElement(element, "link", rel="alternate", href=item.url)
    ElementTree.indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(feed, encoding="unicode")}\n'


_WRITERS = {"markdown": _markdown, "html": _html, "atom": _atom}
