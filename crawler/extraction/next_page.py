"""The link to the following page of an article that has several."""

import re
from itertools import islice

from lxml.html import HtmlElement

from corpus.utils.urls import clean_url, url_key
from crawler.extraction.page import text_of
from crawler.extraction.text.paragraphs import Body

MAX_CLIMB = 2  # levels from the text to what holds its page numbers

# What an address gains on a later page: /2, /page/2, ?page=2, _2 and their like.
_ADDITION = re.compile(
    r"(?:/|(?P<weak>[-_,.])|[-_,./](?:page|pg|p|seite|pagina|strona|sayfa)[-_/]?"
    r"|[?&](?:paged?|pg|pn|seite|pagina|page_?(?:no|num|number))=)(?P<number>\d+)"
)
_SUFFIX = re.compile(r"\.[a-z]{3,5}(?=\?|$)")
_NEXT_PAGE = re.compile(
    r"next page|nächste seite|page suivante|página siguiente|下一页|次のページ", re.IGNORECASE
)


def next_page_url(body: Body, first_url: str, number: int) -> str | None:
    """The page's link to page `number` of the article at `first_url`.

    The address must be the first one with that number added, since rel="next" often leads to the next post.
    """
    stem, digits = _SUFFIX.sub("", url_key(first_url)), str(number)
    numbered = re.compile(rf"{digits}(?<!\d{digits})(?:/|\.[a-z]{{3,5}})?(?:$|[?&])")  # cheaper than cleaning
    page = body.page
    for link in _pagination(body, "next"):
        href = link.get("href", "").partition("#")[0]
        if digits not in href or not numbered.search(href):
            continue
        url = clean_url(href, page.base)
        key = _SUFFIX.sub("", url_key(url)) if url else ""
        if (added := _added(stem, key)) and added["number"] == digits:
            # WordPress calls a second post of the same name "...-2".
            label = text_of(link)
            if not added["weak"] or label.strip("[]") == digits or _NEXT_PAGE.search(label):
                return url
    return None


def is_later_page(body: Body) -> bool:
    """Whether its address is another's with a page number added, and it links to that one as page 1."""
    key = _SUFFIX.sub("", url_key(body.page.url))
    if not re.search(r"\D\d\d?(?:$|&)", key):
        return False
    first_pages = (link for link in _pagination(body, "prev") if link.tag == "link" or text_of(link) == "1")
    urls = filter(None, (clean_url(link.get("href", ""), body.page.base) for link in first_pages))
    found = (_added(_SUFFIX.sub("", url_key(url)), key) for url in urls)
    return any(added and not added["weak"] and added["number"] != "1" for added in found)


def _pagination(body: Body, relation: str) -> list[HtmlElement]:
    element = body.region.element
    around = [element, *islice(element.iterancestors(), MAX_CLIMB)][-1]
    return [*(link for link in body.page.links if link.get("rel") == relation), *around.iter("a")]


def _added(stem: str, key: str) -> re.Match[str] | None:
    path, _, query = key.partition("?")
    if "?" in stem:  # a key's parameters are sorted, so the page's may be anywhere among them
        known = stem.partition("?")[2].split("&")
        extra = [pair for pair in query.split("&") if pair not in known]
        if len(extra) != 1 or query.count("&") != len(known):
            return None
        stem, key = stem.partition("?")[0], f"{path}&{extra[0]}"
    return _ADDITION.fullmatch(key[len(stem) :]) if key.startswith(stem) else None
