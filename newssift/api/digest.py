"""Writes the recent articles worth keeping as Markdown, HTML or Atom."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from textwrap import shorten
from typing import Literal, get_args
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from jinja2 import Environment, PackageLoader

from corpus.articles.digest_query import digest_rows
from corpus.articles.search import Row
from corpus.errors import NewssiftError
from corpus.utils.dates import now
from corpus.utils.files import write_bytes
from corpus.utils.text import one_line
from corpus.utils.urls import clean_url
from corpus.workspace import WorkspaceLike, open_workspace, output_path

Format = Literal["markdown", "html", "atom"]

MAX_DAYS = 36_500
MAX_STORIES = 10_000  # far more than anyone reads; `export` has no limit
BLURB_CHARACTERS = 280  # enough to choose by, and no more than may be quoted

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
    if format not in get_args(Format):
        raise NewssiftError(f"A digest's format is markdown, html or atom, not {format!r}.")
    if not 0 < days <= MAX_DAYS or not 0 < limit <= MAX_STORIES:
        raise NewssiftError(f"A digest covers up to {MAX_DAYS:,} days, and 1 to {MAX_STORIES:,} stories.")
    # A date further ahead than any time zone is a mistake, and would head every digest until then.
    since, until = now() - timedelta(days), now() + timedelta(days=1)
    opened = open_workspace(workspace)
    with opened.db.read() as connection:
        items = list(filter(None, map(_item, digest_rows(connection, topic, since, until, limit))))
    title = one_line(title or (f"News digest: {topic}" if topic else "News digest"))
    templates = Environment(
        loader=PackageLoader("newssift"),
        autoescape=format != "markdown",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(plain=_markdown_text, target=_markdown_url)
    feed_id = uuid5(NAMESPACE_URL, title).urn
    text = templates.get_template(f"digest.{format}").render(
        title=title, items=items, feed_id=feed_id, now=now()
    )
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


def _markdown_text(text: str) -> str:
    return _MARKDOWN_MARK.sub(r"\\\g<0>", text)


def _markdown_url(url: str) -> str:
    return re.sub(r"&(?=#?\w+;)", r"\\&", quote(url, safe="%/?:@!$&'*+,;=[]"))
