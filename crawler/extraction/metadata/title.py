"""An article's title: the headline that readers see, or else what the feed or the metadata calls it."""

import re
from collections.abc import Callable
from html import unescape
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from corpus.utils.text import UNSPACED_SCRIPTS, count_words
from crawler.extraction.page import MAX_TITLE_LENGTH, Page, letters, strings, text_of, tidy
from crawler.url_rules.page_kind import is_home

MAX_HEADINGS = 30  # menus put some before the headline
MAX_OTHER_HEADINGS = 5
SAME = 0.8  # the share of words in which two spellings of one title agree
RELATED = 0.25  # and a headline and its rewording for search engines
CONFIRMED = 1  # the least points of a heading that the metadata or the address bears out
BANNER = 0.9  # and of one that may be the site's name: in the page's header, and last in its title
MIN_UNCONFIRMED_WORDS = 4  # a heading that no metadata bears out may be a section's name

TITLE_SEPARATOR = re.compile(r" (?:[-|–—·•»«/~]|::?) |\s?[|｜ㅣ]\s?|--|_(?=[^\x00-\x7f])")
_BAR = re.compile(" ?[|｜] ?")
_WORD = re.compile(rf"[{UNSPACED_SCRIPTS}]|[^\W_]{{2,}}")
_TITLE_NAME = re.compile(r"(?:entry|post|article|story)[_-]{0,2}(?:title|headline)", re.IGNORECASE)


class Title(NamedTuple):
    text: str
    heading: HtmlElement | None = None  # that shows it
    is_confirmed: bool = False  # the page shows it, and the metadata or the address bears it out

    def is_like(self, other: Title) -> bool:
        return _agreement(_words(self.text), _words(other.text)) >= 0.5


def find_title(page: Page, announced: str) -> Title:
    """`announced` is the feed's title, if any."""
    announced = tidy(announced)[:MAX_TITLE_LENGTH]
    # Some feeds fill the field with a letter or a number.
    declared = [announced] * (count_words(announced) > 1) + _declared_titles(page)
    titles = [_own_part(title, page) for title in declared if _is_own(title, page)]
    if title := _headline(page, titles):
        return title._replace(text=_own_part(title.text, page))
    if not titles:
        return Title(page.title)
    # A dash may be the headline's own, but not a bar, and hardly the one in an uncut <title>.
    longest = _longest_part(titles[0], TITLE_SEPARATOR if titles[0] == page.title != announced else _BAR)
    return Title(longest)


def other_titles(page: Page, title: Title, announced: str) -> list[str]:
    """What the title may be instead, if the site's other articles turn out to have the same one."""
    if len(_words(title.text) & _words(_slug(page))) >= MIN_UNCONFIRMED_WORDS:
        return []  # an address names one article
    headings = (
        each for each in islice(page.tree.iter("h1", "h2", "h3"), MAX_HEADINGS) if each.find(".//a") is None
    )
    shown = map(
        text_of, islice((each for each in headings if each.getparent().tag != "a"), MAX_OTHER_HEADINGS)
    )
    parts = (part for each in _declared_titles(page) for part in TITLE_SEPARATOR.split(each))
    return [each[:MAX_TITLE_LENGTH] for each in dict.fromkeys((tidy(announced), *parts, *shown)) if each]


def without_site_name(title: str, names_the_site: Callable[[str], bool]) -> str:
    separators = list(TITLE_SEPARATOR.finditer(title))
    for separator in separators:
        if separator.start() and names_the_site(title[separator.end() :]):
            return title[: separator.start()]
    if separators and names_the_site(title[: separators[0].start()]):
        return title[separators[0].end() :] or title
    return title


def _is_own(title: str, page: Page) -> bool:
    return bool(title) and letters(title) not in page.site_names


def _own_part(title: str, page: Page) -> str:
    return without_site_name(title, lambda part: len(part) < len(title) * 0.7 and page.names_the_site(part))


def _declared_titles(page: Page) -> list[str]:
    titles = (
        page.first("og:title"),
        *strings(page.article_item.get("headline"))[:1],
        page.first("twitter:title"),
        page.title,
    )
    return [tidy(unescape(title[:MAX_TITLE_LENGTH])) for title in dict.fromkeys(titles) if title]


def _headline(page: Page, titles: list[str]) -> Title | None:
    """The heading that best agrees with the declared titles and the address."""
    witnesses = [_words(text) for text in {*titles, *map(_longest_part, titles), _slug(page)}]
    best, best_points = None, 0.0
    for tags in (("h1",), ("h2", "h3")):
        is_settled = (
            best_points > CONFIRMED
        )  # by an <h1>, which only a heading that is called the title can beat
        for place, heading in enumerate(islice(page.tree.iter(*tags), MAX_HEADINGS)):
            is_named = bool(_TITLE_NAME.search(f"{heading.get('class')} {heading.get('itemprop')}"))
            if is_settled and not is_named:
                continue
            if _is_own(text := _shown_text(heading, titles), page) and not _is_logo(heading, text):
                words = _words(text)
                agreement = max(_agreement(words, each) for each in witnesses)
                points = _points(page, titles, heading, text, agreement, is_named)
                if (earlier_first := points * (1 - place / 100)) > best_points:
                    best, best_points = Title(text, heading, points >= BANNER), earlier_first
        if best_points > CONFIRMED + SAME:
            break
    return best


def _points(
    page: Page, titles: list[str], heading: HtmlElement, text: str, agreement: float, is_named: bool
) -> float:
    """How likely the heading is to be the headline. 0 if it is not."""
    is_h1 = bool(heading.tag == "h1")
    boxes = {box.tag for box in heading.iterancestors("article", "main", "header", "footer", "nav", "a")}
    in_article = not boxes.isdisjoint(("article", "main"))
    is_part = any(text in title and text in TITLE_SEPARATOR.split(title) for title in titles)
    if is_part and boxes == {"header"} and not titles[0].startswith(text):
        return BANNER
    if agreement >= (RELATED if is_h1 else SAME) or (is_part and (is_h1 or is_named or "article" in boxes)):
        return CONFIRMED + agreement + 0.3 * is_named + 0.2 * in_article
    if not titles:
        return 0.1 + 0.25 * (is_h1 + is_named + in_article)
    if "a" in boxes or next(heading.iter("a"), None) is not None:
        return 0  # another story's teaser
    # Without social metadata, the one title may well be the site's name and slogan.
    is_in_doubt = set(_declared_titles(page)) <= {page.title}
    if count_words(text) < (2 if is_in_doubt and "article" in boxes else MIN_UNCONFIRMED_WORDS):
        return 0
    return 0.5 * (is_h1 and (in_article or (is_in_doubt and not boxes))) + 0.3 * is_named


def _shown_text(heading: HtmlElement, titles: list[str]) -> str:
    """Without a kicker or a counter that has an element of its own, if a declared title leaves it out."""
    whole = text_of(heading)[:MAX_TITLE_LENGTH]
    if len(heading) == 0 or whole in titles[:1]:
        return whole
    parts = [part for part in map(tidy, islice(heading.itertext(), MAX_HEADINGS)) if part]
    if len(parts) < 2:
        return whole
    if (
        (longest := max(parts, key=len)) != whole
        and letters(longest) in map(letters, titles)
        and letters(whole) != letters(titles[0])
    ):
        return longest
    # Elements that are styled as lines have no space between them.
    spaced = " ".join(parts)[:MAX_TITLE_LENGTH]
    is_broken = heading.find(".//br") is not None or _words(spaced) in map(_words, titles)
    return spaced if is_broken and _words(spaced) != _words(whole) else whole


def _is_logo(heading: HtmlElement, text: str) -> bool:
    link = next(heading.iter("a"), heading.getparent())
    href = link.get("href", "")
    return len(text) < 60 and href.startswith(("/", "http")) and is_home(href)


def _slug(page: Page) -> str:
    return max(unquote(urlsplit(page.url).path).split("/"), key=len)


def _longest_part(title: str, separator: re.Pattern[str] = TITLE_SEPARATOR) -> str:
    return max(separator.split(title), key=len)


def _agreement(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
