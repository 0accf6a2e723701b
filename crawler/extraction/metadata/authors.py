"""An article's authors, from the source that deserves the most trust."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from crawler.extraction.announcement import MAX_AUTHORS
from crawler.extraction.metadata.byline import Byline, Text
from crawler.extraction.metadata.names import LEAD_IN, ROLE, is_personal, names_in
from crawler.extraction.page import Page, as_list, letters, strings, text_of, type_of
from crawler.extraction.text.boilerplate import traits_of

# How far each source is trusted. Metadata often names the account that posted the article.
SIGNED, JSON_LD, FEED, META, MARKED, ELSEWHERE = 5, 4, 3.5, 3, 2, 1
NO_PERSON = 0.45  # the share of that trust for a name such as "jsmith"
PUBLISHER = 0.25  # and for the site's own name

_META_NAMES = (
    "author",
    "article:author",
    "parsely-author",
    "sailthru.author",
    "dc.creator",
    "dcterms.creator",
    "byl",
    "citation_author",
)
_AUTHOR_PATH = re.compile(
    r"/(?:authors?|autor(?:en|es|e)?|auteurs?|profiles?|people|staff|team|contributors?|writers?|by)/."
)
_INNER_LEAD_IN = re.compile(r"(?:[\d|•·—–] ?|- |[Ww]ritten |[Pp]osted )[Bb]y(?: |:|$)")
_FULL_NAME = re.compile(r"[^\Wa-z]\S*(?: \S+){0,2} [^\Wa-z]\S*(?:$|,| [|•·–-])")
_YEAR = re.compile(r"20\d\d")
_OTHERS_FOLLOW = re.compile(
    r"(?:reviewed|edited|checked|photos?|images?|design(?:ed)?|created|powered|sponsored) by:?$",
    re.IGNORECASE,
)
_JOINER = re.compile(r"(?:,? ?(?:and|und|et|y|&)|[,/])")
_MARKED = etree.XPath(
    "(descendant::*/@rel[.='author'] | descendant::*/@itemprop[contains(., 'author')]"
    " | descendant::*/@class[contains(., 'author') or contains(., 'byline')])[position() <= 8]/.."
)

Claim = tuple[float, list[str]]  # trust, and names


def find_authors(page: Page, byline: Byline, announced: Iterable[str]) -> str | None:
    """`announced` holds the feed's authors."""

    def weighed(trust: float, bylines: Iterable[str]) -> Claim:
        names = [name for line in islice(bylines, MAX_AUTHORS) for name in names_in(line)]
        if others := [name for name in names if not _is_publisher(page, name)]:
            is_person = any(map(is_personal, others)) or not others[0].isascii()
            return trust * (1 if is_person else NO_PERSON), others
        return trust * PUBLISHER * bool(names), names

    claims = [weighed(JSON_LD, _in_json_ld(page)), weighed(FEED, announced)]
    claims += [weighed(META, page.meta[name]) for name in _META_NAMES if name in page.meta]
    if page.first("twitter:label1").lower() == "written by":  # as Ghost and Yoast put it
        claims.append(weighed(META, [page.first("twitter:data1")]))
    trust, names = max(claims, key=lambda claim: claim[0])
    # A full name that the page also shows needs no second opinion.
    if trust < META or not page.has_markup(f"{names[0]}<"):
        for place, share in zip(byline.places(), (1, 0.7, 0.5), strict=True):
            claims += [weighed(share * trust, lines) for trust, lines in _shown(page, place)]
            if max(claims)[0] >= META:
                break
    if not max(claims)[0]:
        claims += [weighed(ELSEWHERE, [line]) for line in _marked_elsewhere(page, byline.region.foreign)]
    distinct: dict[str, str] = {}
    for name in max(claims, key=lambda claim: claim[0])[1]:
        distinct.setdefault(letters(name), name)
    return "; ".join(islice(distinct.values(), MAX_AUTHORS)) or None


def _is_publisher(page: Page, name: str) -> bool:
    """A person's name may hold the site's by chance, as Ann Newsome's does on news.example."""
    return letters(name) in page.site_names if is_personal(name) else page.names_the_site(name)


def _in_json_ld(page: Page) -> Iterator[str]:
    item = page.article_item or next(
        (item for item in page.items if "author" in item and "page" in type_of(item)), {}
    )
    named = {
        item["@id"]: item["name"]
        for item in page.items
        if isinstance(item.get("@id"), str) and "name" in item
    }
    for author in as_list(item.get("author")):
        is_item = isinstance(author, dict)
        yield from strings(author.get("name") or named.get(str(author.get("@id"))) if is_item else author)


def _shown(page: Page, texts: list[Text]) -> Iterator[tuple[float, list[str]]]:
    """The first run of names after "By", and the first that the markup calls authors."""
    signed = marked = False
    for n, (holder, text) in enumerate(texts):
        if n and _OTHERS_FOLLOW.search(texts[n - 1].text):
            continue
        if not signed and (lead_in := LEAD_IN.match(text) or _INNER_LEAD_IN.search(text)):
            rest = text[lead_in.end() :].strip()
            lines = _run([Text(holder, rest), *texts[n + 1 :]] if rest else texts[n + 1 :])
            names = names_in(lines[0]) if lines else []
            if names and (is_personal(names[0]) or " " not in names[0] or ROLE.search(names[0])):
                signed = True
                yield SIGNED, lines
        elif not marked and not text[:1].isdigit():
            is_marked = _is_marked(holder)
            around = texts[max(0, n - 2) : n + 3]
            if (is_marked or _FULL_NAME.match(text)) and (names := names_in(text)):
                marked = is_personal(names[0]) and (is_marked or _is_introduced(page, names[0], around))
                if marked or (is_marked and " " not in names[0]):
                    yield MARKED, _run(texts[n:])


def _is_introduced(page: Page, name: str, around: list[Text]) -> bool:
    """Whether a job title follows the name, or it stands with a date and a portrait."""
    line = " ".join(text for _, text in around)
    following = line.partition(name)[2].strip(" ,|•·–-")
    if ROLE.search(" ".join(following.split()[:3])):
        return True
    return bool(_YEAR.search(line)) and page.has_markup(f'alt="{name}')


def _run(texts: list[Text]) -> list[str]:
    """The first text, and those that "and", a comma or like markup joins to it."""
    lines = [text for _, text in texts[:1]]
    joined = bool(lines) and bool(re.search(r"(?:,| and| &)$", lines[0]))
    for holder, text in texts[1:]:
        if _JOINER.fullmatch(text):
            joined = True
        elif (joined or _is_like(holder, texts[0].holder)) and is_personal(text):
            lines.append(text)
            joined = False
        else:
            break
    return lines


def _is_like(one: HtmlElement, other: HtmlElement) -> bool:
    is_same_kind = (one.tag, one.get("class")) == (other.tag, other.get("class"))
    return one is not other and is_same_kind and bool(one.tag == "a" or one.get("class")) and _is_marked(one)


def _is_marked(holder: HtmlElement) -> bool:
    for element in (holder, *islice(holder.iterancestors(), 2)):
        tag = element.tag
        if tag in ("article", "body"):
            break
        is_profile = tag == "a" and (
            "author" in element.get("rel", "") or _AUTHOR_PATH.search(element.get("href", ""))
        )
        if is_profile or traits_of(element).is_author:
            return True
    return False


def _marked_elsewhere(page: Page, foreign: set[HtmlElement]) -> Iterator[str]:
    for element in _MARKED(page.tree):
        is_one_line = next(element.iterdescendants("div", "p"), None) is None
        if is_one_line and not any(
            each in foreign or traits_of(each).is_elsewhere
            for each in (element, *islice(element.iterancestors(), 4))
        ):
            yield text_of(element)
