"""The article's text in the data that a page ships, for pages that scripts draw.

That is JSON-LD, or the state that Next.js, Nuxt, Redux and their kin leave in a <script>.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice
from typing import Any

from crawler.extraction.page import Item, Page, letters

MIN_LENGTH = 200  # of a text, and so of a script that holds one
MAX_VALUES = 20  # that are tried in one script
MAX_NESTING = 12  # of the blocks of a rich text

_STATE = re.compile(r"^\s*(?=[{\[])|=\s*(?=\{\s*\")|JSON\.parse\((?=\")")
_FLIGHT = re.compile(r"self\.__next_f\.push\(\[1, ?(?=\")")  # Next.js streams one text in pieces like this
_FLIGHT_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),|(.*)\n?)")
_BODY_KEY = re.compile(
    r"(?:article|post|story|full)?_?(?:body|content|text|html)_?(?:html|text|elements|blocks)?|blocks|paragraphs",
    re.IGNORECASE,
)
_TEXT_KEYS = (
    "rendered",
    "html",
    "text",
    "value",
    "content",
    "children",
    "blocks",
    "nodes",
    "root",
    "json",
    "data",
)
_MEDIA = re.compile(r"image|photo|video|embed|related|promo|\bad\b|advert", re.IGNORECASE)
_NAME_KEYS = ("title", "headline", "headlines", "slug", "url", "canonical_url")
_PAID_KEY = re.compile(
    r"(?:is_?|has_?)?(?:paywall(?:ed)?|premium|paid|locked|subscribers?_?only)", re.IGNORECASE
)
_PAID_TIERS = ("only_paid", "paid", "premium", "members", "subscriber", "subscribers", "locked")
_TIER_KEYS = ("audience", "visibility", "access", "tier")
_BLOCK_TAG = re.compile(r"<(?:p|br|div|h[1-6]|li)[\s>/]")


def embedded_markup(page: Page, title: str) -> str:
    """The page's own article as HTML. Empty if there is none, or if the data calls it paid for."""
    if len(declared := _markup(page.article_item.get("articleBody"))) >= MIN_LENGTH:
        return declared
    records = list(_records(page))
    texts = [(record, markup) for record in records if len(markup := _longest_body(record)) >= MIN_LENGTH]
    # The state also holds other stories, and the site's notices.
    own = [markup for record, markup in texts if _names_this_page(record, page, title)]
    if len(texts) == 1 and not _names(texts[0][0]):
        own = [texts[0][1]]
    paid = (record for record in records if _is_paid(record))
    if not own or any(_names_this_page(record, page, title) or not _names(record) for record in paid):
        return ""
    return max(own, key=len)


def as_markup(text: str) -> str:
    """Paragraphs for a text that has only line breaks, or else the HTML that it is."""
    text = unescape(text) if "&lt;p" in text and "<p" not in text else text
    return text if _BLOCK_TAG.search(text) else "".join(f"<p>{line}</p>" for line in text.splitlines())


def _records(page: Page) -> Iterator[Item]:
    waiting = list(_states(page))
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _states(page: Page) -> Iterator[Any]:
    flight = ""
    for script in page.scripts:
        text = script.text or ""
        if piece := _FLIGHT.search(text):
            flight += _decode(text, piece.end()) or ""
        elif len(text) >= MIN_LENGTH:
            for start in islice(_STATE.finditer(text), MAX_VALUES):
                state = _decode(text, start.end())
                if script.get("id") == "__NUXT_DATA__" and isinstance(state, list):
                    state = _nuxt_records(state)
                yield _decode(state, 0) if isinstance(state, str) else state
    yield from _flight_rows(flight)


def _nuxt_records(values: list[Any]) -> list[Item]:
    """Nuxt lists every value once, and an object's fields give their places in the list."""
    places = range(len(values))
    return [
        {key: values[place] for key, place in record.items() if isinstance(place, int) and place in places}
        for record in values
        if isinstance(record, dict)
    ]


def _flight_rows(flight: str) -> Iterator[Any]:
    """Each row is "id:JSON" and a line break, or "id:Tlength,text" for a long text that others call "$id"."""
    stream, place, texts, rows = flight.encode(errors="replace"), 0, {}, []
    while row := _FLIGHT_ROW.match(stream, place):
        place = row.end()
        if row[2]:
            texts[f"${row[1].decode()}"] = stream[place : (place := place + int(row[2], 16))].decode(
                errors="replace"
            )
        else:
            rows.append(row[3])

    def with_texts(record: Item) -> Item:
        return {
            key: texts.get(value, value) if isinstance(value, str) else value for key, value in record.items()
        }

    for line in rows:
        with suppress(ValueError, RecursionError):
            yield json.loads(line, object_hook=with_texts)


def _decode(text: str, start: int) -> Any:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    return None


def _longest_body(record: Item) -> str:
    return max((_markup(record[key]) for key in record if _BODY_KEY.fullmatch(key)), key=len, default="")


def _markup(body: Any, depth: int = 0) -> str:
    """A body is a text, or the nested blocks of a rich-text editor, of which the outermost are paragraphs."""
    if isinstance(body, str):
        return as_markup(body)
    if isinstance(body, dict) and depth < MAX_NESTING:
        return _markup(_inner(body), depth + 1)
    return "".join(f"<div>{_inline(block)}</div>" for block in body) if isinstance(body, list) else ""


def _inline(node: Any, depth: int = 0) -> str:
    if isinstance(node, str):
        return node
    if depth < MAX_NESTING and isinstance(node, list):
        return "".join(_inline(child, depth + 1) for child in node)
    if depth < MAX_NESTING and isinstance(node, dict):
        kind = f"{node.get('type')} {node.get('_type')} {node.get('nodeType')}"
        text = "" if _MEDIA.search(kind) else _inline(_inner(node), depth + 1)
        return f"<div>{text}</div>" if "paragraph" in kind or "item" in kind else text
    return ""


def _inner(node: Item) -> Any:
    return next(filter(None, map(node.get, _TEXT_KEYS)), None)


def _names(record: Item) -> list[str]:
    values = (record[key] for key in _NAME_KEYS if key in record)
    names = (name for value in values for name in (value.values() if isinstance(value, dict) else [value]))
    return [name for name in names if isinstance(name, str) and name]


def _names_this_page(record: Item, page: Page, title: str) -> bool:
    own = {letters(title), _slug(page.url)} - {""}
    return any(letters(name) in own or _slug(name) in own for name in _names(record))


def _slug(address: str) -> str:
    return letters(address.partition("?")[0].rstrip("/").rpartition("/")[2])


def _is_paid(record: Item) -> bool:
    return any(
        (value is True and _PAID_KEY.fullmatch(key))
        or (key in _TIER_KEYS and value in _PAID_TIERS)
        or (key == "isAccessibleForFree" and value is False)
        for key, value in record.items()
    )
