"""An article's address, title and authors."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from urllib.parse import urlsplit

from lxml import etree

from corpus.utils.urls import host_of, url_key
from crawler.extraction.page import MAX_TITLE_LENGTH, Page, as_list, strings, text_of, tidy
from crawler.url_rules.page_kind import is_file, is_home, is_index, is_service, looks_like_article

MAX_NAME_LENGTH = 80  # longer bylines are biographies
MAX_AUTHORS = 20
MAX_HEADINGS = 20  # menus put some before the headline

_WORD = re.compile(r"\w{4,}")
_EDITION = re.compile(r"^(?:amp|m|mobile)\.(?=.+\.)")
TITLE_SEPARATOR = re.compile(r" (?:[-|–—·•»«/~]|::) |\s?[|｜]\s?")
_AUTHOR_TAGS = ("author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "byl")
_BYLINE_EXTRAS = re.compile(
    r"^(?:(?:\w+ )?by |(?:von|par|por|door|av|af) |\w{3,8}: )|\([^()]*\)", re.IGNORECASE
)
_NAME_SEPARATOR = re.compile(r" ?[,;|] ?| (?:and|und|et|&|/) ")
_NOT_A_NAME = re.compile(r"https?:|www\.|@|\d{4}|\d:\d| \d+$|^[\W\d]*$|[{<!]|(?: \S+){6}")
_BYLINES = etree.XPath(
    "(descendant::*/@rel[.='author'] | descendant::*/@itemprop[contains(., 'author')]"
    " | descendant::*/@class[contains(., 'author') or contains(., 'byline')])[position() <= 8]/.."
)


def article_url(page: Page) -> str | None:
    """The canonical URL if it is believable. Sloppy sites point every page at the home page or a section."""
    canonical, url = page.canonical, page.url
    if not canonical or not url:
        return url or (canonical if canonical and not is_home(canonical) else None)
    if _EDITION.sub("", host_of(canonical)) != _EDITION.sub("", host_of(url)):
        return url
    if url_key(canonical) == url_key(url):
        return canonical
    if any(test(canonical) for test in (is_home, is_index, is_service, is_file)):
        return url
    if looks_like_article(canonical):
        return canonical
    path = urlsplit(canonical).path.rstrip("/")
    is_section = path[1:].isalpha() or (urlsplit(url).path.startswith(path) and looks_like_article(url))
    return url if is_section else canonical


def find_title(page: Page) -> str:
    """The headline as readers see it, if the metadata bears it out. An <h1> may also be the site's logo."""
    site_names = {_letters(name) for name in _site_names(page)} - {""}
    declared = [
        page.first("og:title"),
        *strings(page.article_item.get("headline"))[:1],
        page.first("twitter:title"),
        page.title,
    ]
    titles = [tidy(unescape(title[:MAX_TITLE_LENGTH])) for title in declared]
    titles = [title for title in titles if title and _letters(title) not in site_names]
    headings = [text_of(heading)[:MAX_TITLE_LENGTH] for heading in islice(page.tree.iter("h1"), MAX_HEADINGS)]
    headings = [heading for heading in headings if heading and _letters(heading) not in site_names]
    for heading in headings:
        if any(_is_most_of(title, heading) for title in titles):
            return _without_site_name(heading, site_names)
    if titles:
        title = _without_site_name(titles[0], site_names)
        # A dash may be the headline's own, but not a bar, and hardly the one in an uncut <title>.
        return max(
            TITLE_SEPARATOR.split(title) if title == page.title else re.split(" ?[|｜] ?", title), key=len
        )
    return headings[0] if headings else page.title


def is_shown(page: Page, title: str) -> bool:
    """Whether the page displays the title as a heading, or a heading that shares words with it."""
    for heading in islice(page.tree.iter("h1", "h2"), MAX_HEADINGS):
        words = text_of(heading)[:MAX_TITLE_LENGTH]
        shared = set(_WORD.findall(words.casefold())) & set(_WORD.findall(title.casefold()))
        if (title and _letters(title) in _letters(words)) or (heading.tag == "h1" and len(shared) >= 2):
            return True
    return False


def find_authors(page: Page) -> str | None:
    for bylines in _bylines(page):
        parts = (
            part
            for line in bylines[:MAX_AUTHORS]
            for part in _NAME_SEPARATOR.split(_BYLINE_EXTRAS.sub("", tidy(line[:MAX_TITLE_LENGTH])).strip())
        )
        names = [name for name in parts if 1 < len(name) <= MAX_NAME_LENGTH and not _NOT_A_NAME.search(name)]
        if names:
            return "; ".join(list(dict.fromkeys(names))[:MAX_AUTHORS])
    return None


def _bylines(page: Page) -> Iterator[list[str]]:
    """Lists of bylines, from the most trusted source down."""
    named = {item["@id"]: item.get("name") for item in page.items if isinstance(item.get("@id"), str)}
    authors = as_list(page.article_item.get("author"))
    names = [
        author.get("name") or named.get(str(author.get("@id"))) if isinstance(author, dict) else author
        for author in authors
    ]
    yield [name for value in names for name in strings(value)]
    for name in _AUTHOR_TAGS:
        yield page.meta.get(name, [])
    for element in _BYLINES(page.tree):
        if (
            next(element.iterdescendants("div", "p"), None) is None
            and len(line := text_of(element)) <= MAX_NAME_LENGTH
        ):
            yield [line]


def _is_most_of(title: str, heading: str) -> bool:
    longest_part = max(map(len, TITLE_SEPARATOR.split(title)))
    return _letters(heading) in _letters(title) and len(heading) >= 0.8 * longest_part


def _site_names(page: Page) -> Iterator[str]:
    yield from (page.first("og:site_name"), page.first("application-name"))
    for publisher in as_list(page.article_item.get("publisher")):
        yield from strings(publisher.get("name") if isinstance(publisher, dict) else publisher)
    host = host_of(page.url or page.canonical or "")
    yield from (host, *host.split(".")[:-1])


def _without_site_name(title: str, site_names: set[str]) -> str:
    def names_the_site(part: str) -> bool:
        letters = _letters(part)  # may add a few to the name, as in "The Paper Online"
        return len(part) < len(title) * 0.7 and any(
            letters == name or (len(name) > 3 and name in letters and len(letters) < len(name) + 10)
            for name in site_names
        )

    separators = list(TITLE_SEPARATOR.finditer(title))
    for separator in separators:
        if names_the_site(title[separator.end() :]):
            return title[: separator.start()]
    if separators and names_the_site(title[: separators[0].start()]):
        return title[separators[0].end() :]
    return title


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()
