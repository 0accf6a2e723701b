"""Tells what kind of input a file is, and reads its items."""

import csv
import os
import re
from collections.abc import Collection
from itertools import pairwise, product
from pathlib import Path
from typing import BinaryIO, Literal

from corpus.data_files.importer.columns import KNOWN_COLUMNS
from corpus.data_files.reader import HEAD_CHARACTERS, HEAD_LINES, is_packed, normal_name
from corpus.errors import NewssiftError
from corpus.records import Article
from corpus.utils.encoding import SavedText
from corpus.utils.files import read_bytes
from corpus.utils.urls import clean_url
from crawler.extraction.extract import extract
from crawler.extraction.page import parse_page
from newssift.checker import reasons
from newssift.checker.formats.feed import read_json_feed, read_xml_feed
from newssift.checker.formats.table import read_table
from newssift.checker.formats.url_list import read_url_list
from newssift.checker.items import Item, ParsedInput
from newssift.checker.newsletter.cleaner import Newsletter
from newssift.checker.newsletter.html_parser import html_layout
from newssift.checker.newsletter.markdown_parser import text_layout
lazy from newssift.checker.formats.mail import read_mail

ReadAs = Literal["article", "digest"]

MAX_MEGABYTES = 50  # of any input but a table in a file; mail servers refuse messages half that size
MAX_TAGS = 500_000  # several times a long live blog's, and a bound on the parser's memory
WORDS_PER_STORY = 100  # a digest's blurbs are shorter; an article cites its sources more sparsely
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")

_TABLE_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet"}
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_DOCUMENT_SUFFIXES = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".msg", ".pst", ".pages")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*["}]')
_MAIL_START = re.compile(
    rb"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version|Message-ID):", re.IGNORECASE
)
_FEED_START = re.compile(r"\s*(?:<\?.*?\?>\s*|<!.*?>\s*){0,9}+<(?:\w+:)?(?:rss|feed|RDF)[\s>]", re.DOTALL)
_HTML_START = re.compile(r"\s*<(?:[!?]|[a-z][a-z0-9]*[\s>/])", re.IGNORECASE)
# Templates and other XML, in which links and stories do not stand as they do in HTML.
_OTHER_MARKUP = re.compile(
    r"<mj(?:ml|-\w+)[\s>]|\A(?:<[?!][^<>]*>\s*)*<(?:opml|urlset|\w+:\w+)[\s>]|href=3D", re.IGNORECASE
)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)|Page saved with SingleFile\s+url: (\S+)")
_SCRIPTED = re.compile(r"<script\b[^<>]*\bsrc=", re.IGNORECASE)  # mail has no scripts
_MAILED = re.compile(r"\bunsubscribe\b[^<>]{0,40}</a|google\.com/alerts", re.IGNORECASE)


def read_path(path: Path, read_as: ReadAs | None = None) -> ParsedInput:
    if not os.path.exists(path):  # noqa: PTH110 (Path's own method fails on a pasted text, as too long a name)
        advice = "A URL starts with https://, and a text goes to standard input."
        raise NewssiftError(f"There is no file {str(path)[:200]}. {advice}")
    if path.is_dir():
        pages = sorted(page for page in path.iterdir() if page.suffix.lower() in PAGE_SUFFIXES)
        if not pages:
            raise NewssiftError(f"The folder {path} holds no saved pages (.html).")
        return ParsedInput(item for page in pages for item in read_path(page, read_as or "article").items)
    if path.is_file() and _TABLE_SUFFIXES.intersection(suffix.lower() for suffix in path.suffixes[-2:]):
        return read_table(path, path.name)
    with path.open("rb") as file:
        return read_stream(file, path.name, read_as)


def read_stream(file: BinaryIO, name: str, read_as: ReadAs | None = None) -> ParsedInput:
    content = read_bytes(file, name, MAX_MEGABYTES)
    suffix = Path(name).suffix.lower()
    if suffix in _DOCUMENT_SUFFIXES or content.startswith((b"%PDF-", b"{\\rtf")):
        raise NewssiftError(
            f"{name} is a kind of document that cannot be read. Save it as HTML, text or .eml."
        )
    if is_packed(content):
        return read_table(content, name)
    if suffix in (".eml", ".mbox") or _MAIL_START.match(content[:100_000]):
        return read_mail(content, name)
    saved = SavedText(content, name)
    start = saved.text[:20_000].lstrip()
    if not start:
        raise NewssiftError(f"{name} is empty.")
    if _FEED_START.match(start):
        return read_xml_feed(saved)
    if start.startswith("{") and (feed := read_json_feed(saved)):
        return feed
    if start.startswith("<") and _OTHER_MARKUP.search(start):
        raise NewssiftError(
            f"{name} is a template or other markup that cannot be read. Export it as HTML or .eml."
        )
    if suffix in PAGE_SUFFIXES or (suffix not in _MARKDOWN_SUFFIXES and _HTML_START.match(start)):
        return _read_html(saved, content, name, read_as)
    if read_as == "article":
        return ParsedInput([Item(text=saved.text)])
    if _JSON_START.match(start) or suffix == ".json" or _has_header(start):
        return read_table(content, name)
    if urls := read_url_list(saved):
        return urls
    if _has_column_of_urls(saved.text):
        return read_table(content, name)
    return _read_prose(saved, name, suffix in _MARKDOWN_SUFFIXES, read_as)


def _has_header(text: str) -> bool:
    """Whether one of the first lines names the columns of a table, and the next has as many."""
    lines = [line for line in text.splitlines() if line.strip()][:6]
    for (line, below), separator in product(pairwise([*lines, ""]), ",;\t"):
        names = [normal_name(cell) for cell in line.split(separator)]
        is_known = len(set(names) & KNOWN_COLUMNS) > 1
        is_filled = below.count(separator) >= len(names) - 1 > 0 and ("text" in names or "://" in below)
        if {"url", "link", "text"} & set(names) and ":" not in line and (is_known or is_filled):
            return True
    return lines[0] == "text"


def _has_column_of_urls(text: str) -> bool:
    """Whether the lines split evenly into cells, and all but the first have a URL beside other things."""
    lines = [line for line in text[:HEAD_CHARACTERS].splitlines() if line.strip()][:HEAD_LINES]
    for separator in ",;":
        rows = list(csv.reader(lines, delimiter=separator))
        urls = {sum(bool(re.fullmatch(r"https?://\S+", cell.strip())) for cell in row) for row in rows[1:]}
        if len(set(map(len, rows))) == 1 and urls and 0 < min(urls) <= max(urls) < len(rows[0]):
            return True
    return False


def _read_prose(saved: SavedText, name: str, markdown: bool, read_as: ReadAs | None) -> ParsedInput:
    if read_as or re.search(r"https?://|www\.", saved.text):
        newsletter = Newsletter(text_layout(saved.text, markdown))
        if read_as or _is_mostly_stories(newsletter) or (markdown and len(newsletter.entries) > 1):
            return _digest_of(newsletter, saved, name)
    return ParsedInput([Item(text=saved.text)])


def _read_html(saved: SavedText, content: bytes, name: str, read_as: ReadAs | None) -> ParsedInput:
    if saved.text.count("<") > MAX_TAGS:
        raise NewssiftError(f"{name} has more HTML tags than the limit of {MAX_TAGS:,}.")
    page = parse_page(saved.text, "")
    noted = _SAVED_FROM.search(saved.text, 0, 2000)
    given = [noted[1] or noted[2] if noted else "", *((page.canonical, page.first("og:url")) if page else ())]
    url = next(filter(None, (clean_url(each) for each in given if each)), None)
    is_mailed = bool(_MAILED.search(saved.text))
    is_declared = bool(page and (page.article_item or page.first("og:type").lower() == "article"))
    if not read_as and is_mailed:
        read_as = "article" if url and is_declared else "digest"
    elif not read_as and (url or is_declared or _SCRIPTED.search(saved.text)):
        read_as = "article"
    if read_as == "digest":
        return _digest_of(Newsletter(html_layout(saved.text)), saved, name)
    article = extract(content, url or "", {})
    if not read_as:
        newsletter = Newsletter(html_layout(saved.text))
        if newsletter.entries and (_is_mostly_stories(newsletter) or not isinstance(article, Article)):
            return _digest_of(newsletter, saved, name)
    if isinstance(article, Article):
        return ParsedInput([Item(url, article.title or name, article.text)])
    return ParsedInput([Item(url, (page and page.title) or name, problem=reasons.unread(article))])


def _is_mostly_stories(newsletter: Newsletter) -> bool:
    words = sum(len(line.text.split()) for line in newsletter.lines)
    return words <= WORDS_PER_STORY * len(newsletter.entries)


def _digest_of(newsletter: Newsletter, saved: SavedText, name: str) -> ParsedInput:
    entries = newsletter.entries
    if not entries:
        raise NewssiftError(f"No links to stories were found in {name}, so it cannot be checked as a digest.")

    def write(dropped: Collection[int], path: Path) -> set[int]:
        cleaned = newsletter.without([entries[position] for position in dropped])
        saved.write(cleaned.text, path)
        return {position for position in dropped if entries[position] in cleaned.uncertain}

    return ParsedInput([entry.item for entry in entries], write)
