"""Takes out what names an article's outlet instead of showing how it writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse

from corpus.blacklist.outlets import outlet_of
from corpus.blacklist.sites import host_part
from corpus.records import Article

# More text than this changes few scores, and the cap bounds the work on a live blog or a book.
HEAD_CHARACTERS = 8000
TAIL_CHARACTERS = 2000
TITLE_CHARACTERS = 300
EDGE_LINES = 4  # how far from either end bylines and boilerplate lines are looked for
REPEATED_SHARE = 0.3  # of a site's articles, and three at least
MOST_STRIPPED = 0.2  # of a text: press-release spam is a template through and through

_NAME = r"[A-Z][\w.'’-]{0,30}"
_SHOUTS = "BREAKING|UPDATE|WATCH|VIDEO|EXCLUSIVE|ALERT|URGENT|WARNING|SHOCK|JUST IN|MUST"  # style, not places
_DATELINE = re.compile(
    rf"(?:[A-Z]{{2}}[^()\n]{{0,60}})?\((?P<agency>{_NAME}(?: {_NAME}){{0,2}})\) ?(?:[-–—:]+ ?|(?=[A-Z]))"
    rf"|(?!{_SHOUTS})[A-Z][A-Z .'/]{{3,30}}(?:, {_NAME}(?: \w{{1,12}})?)? ?(?:[–—]|--| - ) ?"
)
_BYLINE = re.compile(
    rf"(?:(?:Written|Posted|Story) by|By|by|BY):? {_NAME}(?:,? (?:and |& )?{_NAME}){{1,7}}"
    r"|\(?(?:Additional reporting|Reporting|Writing|Editing) by .{1,300}"
)
_PICTURE_HINTS = ("Photo", "PHOTO", "Image", "IMAGE", "Getty", "REUTERS/", "Credit:", "stock", "toggle cap")
_PICTURE_CREDIT = re.compile(
    r"Getty Images|/ ?Getty|REUTERS/|Shutterstock|iStock|toggle caption|\b(?:AP|File|FILE) (?:Photo|PHOTO)\b"
    r"|^\W{0,3}(?:Featured |Buy )?(?:Photo(?:graph)?s?|PHOTOS?|Images?|IMAGES?|Credit)"
    r"(?i: credits?| illustration| source)?(?: ?[:/|]| (?:by|via|courtesy)\b|[.)]?$)"
)
# Quoted speech shows who was interviewed, not how the outlet writes. A few quoted words are its own irony.
# A quotation that runs on into the next paragraph is left open.
QUOTATION = re.compile(r'["“„«](?<![^\s(\[—].)(?=\S|(?<=«) )[^"“”„«»\n]{20,}(?:["”“»]|$)', re.MULTILINE)
_SENTENCE_OR_BRACKET = re.compile(r"(?<=[a-z\d][.!?] )|(?=\()|(?<=\))")
_BROADCASTER = re.compile(r"([a-z]{3,4})\d*(?:news|tv|radio|online)")
CREDIT_CHARACTERS = 200  # a longer sentence is prose that mentions an agency


def clip(text: str) -> str:
    """The text's beginning and end, one paragraph a line."""
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS:
        text = f"{text[:HEAD_CHARACTERS]}\n{text[-TAIL_CHARACTERS:]}"
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def without_credits(text: str) -> str:
    """A clipped text without picture credits, bylines, its dateline, or the agency that it names."""
    lines = text.split("\n")
    hints = [hint for hint in _PICTURE_HINTS if hint in text]  # plain searches cost far less than a pattern
    for n in {n for hint in hints for n, line in enumerate(lines) if hint in line}:
        lines[n] = "".join(filterfalse(_is_credit, _SENTENCE_OR_BRACKET.split(lines[n]))).strip()
    lines = list(filter(None, lines))
    agency = None
    for n in _edges(lines):
        if _BYLINE.fullmatch(lines[n]):
            lines[n] = ""
        elif n < EDGE_LINES and (dateline := _DATELINE.match(lines[n])):
            lines[n], agency = lines[n][dateline.end() :], agency or dateline["agency"]
    text = "\n".join(filter(None, lines))
    return re.sub(rf"\b{re.escape(agency)}\b", "", text) if agency else text


def without_site_boilerplate(articles: Sequence[Article]) -> list[Article]:
    """Clipped articles, without their sites' own names or repeated header and footer lines."""
    by_site = defaultdict(list)
    for row, article in enumerate(articles):
        if article.site:
            by_site[article.site].append(row)
    cleaned = list(articles)
    for site, rows in by_site.items():
        texts = [articles[row].text.split("\n") for row in rows]
        seen = Counter(line for lines in texts for line in {lines[n] for n in _edges(lines)})
        repeated = {line for line, count in seen.items() if count >= max(3, REPEATED_SHARE * len(rows))}
        name = name_pattern(site)
        for row, lines in zip(rows, texts, strict=True):
            title, text = name.sub("", articles[row].title), name.sub("", _strip(lines, repeated))
            cleaned[row] = reworded(articles[row], title, text)
    return cleaned


def reworded(article: Article, title: str, text: str) -> Article:
    """A copy that shares the article's text if that is unchanged, since texts fill much of the memory."""
    return replace(article, title=title, text=article.text if text == article.text else text)


def _is_credit(sentence: str) -> bool:
    return len(sentence) <= CREDIT_CHARACTERS and bool(_PICTURE_CREDIT.search(sentence))


def _edges(lines: list[str]) -> list[int]:
    count = len(lines)
    return [*range(min(count, EDGE_LINES)), *range(max(EDGE_LINES, count - EDGE_LINES), count)]


def _strip(lines: list[str], repeated: set[str]) -> str:
    allowance = MOST_STRIPPED * sum(map(len, lines))
    for n in _edges(lines):
        if lines[n] in repeated and len(lines[n]) <= allowance:
            allowance -= len(lines[n])
            lines[n] = ""
    return "\n".join(filter(None, lines))


@lru_cache(maxsize=1024)
def name_pattern(site: str) -> re.Pattern[str]:
    """Matches `Daily Planet` and `DailyPlanet.com` for dailyplanet.com, and `CBS` for edition.cbsnews.com.

    It spares `time` for time.com, and `USA` for usatoday.com.
    """
    host = host_part(site)
    name = re.sub(r"\W", "", outlet_of(host).partition(".")[0]) or "_"
    rest = "".join(f"[ -]?{letter}" for letter in name[1:])
    short = _BROADCASTER.fullmatch(name)
    initials = f"|{short[1][1:].upper()}" if short and short[1] not in ("the", "usa") else ""
    return re.compile(
        rf"{name[0].upper()}(?<!\w.)(?:(?i:{rest}){initials})(?:\.[a-z]{{2,3}})?\b|{re.escape(host)}"
    )
