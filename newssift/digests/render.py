"""Writes articles as a digest: Markdown, HTML, plain text, Atom or a mail message."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import make_msgid
from functools import cache
from textwrap import shorten
from typing import Literal
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from jinja2 import Environment, PackageLoader, select_autoescape

from corpus.articles.search import Row
from corpus.utils.dates import now
from corpus.utils.text import one_line
from corpus.utils.urls import clean_url

Format = Literal["markdown", "html", "text", "atom", "eml"]

BLURB_CHARACTERS = 280  # enough to choose by, and no more than may be quoted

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
    reputable_sites: int

    @property
    def byline(self) -> str:
        carried = f". Carried by {self.reputable_sites} reputable sites" * (self.reputable_sites > 1)
        return f"{self.site}, {self.published.day} {self.published:%B %Y}{carried}"


def render(rows: Iterable[Row], title: str, format: Format, address: str = "") -> str:
    """`address` is that of a feed which is served."""
    if format == "eml":
        return _mail(list(rows), title)
    items, feed_id = list(filter(None, map(_item, rows))), uuid5(NAMESPACE_URL, address or title).urn
    template = _templates().get_template(f"digest.{format}")
    return template.render(title=title, items=items, feed_id=feed_id, address=address, now=now())


def _mail(rows: list[Row], title: str) -> str:
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    message["Subject"], message["Date"], message["Message-ID"] = title, now(), make_msgid(domain="localhost")
    message["X-Unsent"] = "1"  # Outlook opens it as a draft, to be addressed
    message.set_content(render(rows, title, "text"))
    message.add_alternative(render(rows, title, "html"), "html")
    return message.as_string()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("newssift"),
        autoescape=select_autoescape(["html", "atom"]),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(plain=_markdown_text, target=_markdown_url)
    return templates


def _item(row: Row) -> _Item | None:
    if not (url := clean_url(row["url"] or "")):
        return None
    opening = one_line(row["text"][: 4 * BLURB_CHARACTERS].removeprefix(f"{row['title']}\n"))
    blurb = shorten(opening, BLURB_CHARACTERS, placeholder="…", break_on_hyphens=False)
    if blurb == "…":  # a script without spaces
        blurb = opening[:BLURB_CHARACTERS] + blurb
    site, authors = one_line(row["site"] or ""), one_line(row["authors"] or "")
    published = row["published_at"] or row["fetched_at"]
    return _Item(
        url, one_line(row["title"]) or url, site, authors, published, blurb, row.get("reputable_sites", 0)
    )


def _markdown_text(text: str) -> str:
    return _MARKDOWN_MARK.sub(r"\\\g<0>", text)


def _markdown_url(url: str) -> str:
    return re.sub(r"&(?=#?\w+;)", r"\\&", quote(url, safe="%/?:@!$&'*+,;=[]"))
