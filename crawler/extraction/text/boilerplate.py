"""What an element's tag, names and style say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from lxml.html import HtmlElement

CACHE_SIZE = 32_768  # a site has a few hundred class names, and a run reads many sites at once
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_TAGS = {"button", "dialog", "label", "textarea", "form", "head", "nav", "aside", "footer", "figcaption"}
_ROLES = {"dialog", "alertdialog", "alert", "navigation", "complementary", "contentinfo", "tooltip"}
_OTHER_ATTRIBUTES = {"id", "role", "style", "hidden", "itemprop"}
_SHOWN = re.compile(r":(?:block|flex|grid|inline|table)")  # by Tailwind, on a wide screen
_NAMES = {
    "elsewhere": re.compile(
        r"[ck]omm?ent(?!ary)|disqus|replies|related|recommend|recirc|read-?(?:more|also|next)|popular|trending"
        r"|more-(?:on|from|stories)|sidebar(?<!has-sidebar)(?<!with-sidebar)(?<!no-sidebar)(?![_-]+(?:grid|layout|enabled))|outbrain"
        r"|taboola|cookie|consent|modal|popup|caption|credit|breadcrumb|advert"
        r"|(?<![a-z])(?:ads?|nav|navbar|menu)(?![a-z])"
    ),
    "boilerplate": re.compile(
        r"footer|newsletter|promo|teaser|author(?!it)|byline|shar(?:e(?!hold)|ing)|subscri(?:be(?!r)|ption)"
        r"|sign-?(?:up|in)|excerpt|disclaimer|feedback|tooltip|table-?of-?contents|ref-?list|citations|affiliate"
        r"|placeholder"
        r"|(?<![a-z])(?:bio|cta|tags|toc|meta|noprint)(?![a-z])"
    ),
    "body": re.compile(
        r"(?:article|entry|post|story)[_-]{0,2}(?:body|content|text)|body-?text|content[_-]{0,2}body"
    ),
    "media": re.compile(r"image|photo|picture|video|player|gallery|slideshow|carousel|thumb|(?<![a-z])img"),
    "hidden": re.compile(r"^(?:hidden|hide|d-none|sr-only|screen-reader-text|visually-?hidden)$"),
    "author": re.compile(r"author(?!it)|byline|(?<![a-z])(?:autor|auteur|writer|creator)"),
    "shown": re.compile(
        r"^d-\w\w-(?:block|flex|grid|inline)|accordion|collaps|expand|faq|(?<![a-z])tabs?(?![a-z])"
    ),
}
# A post's tag or category, a Word style, or a Tailwind rule for another state.
_ABOUT_SOMETHING_ELSE = re.compile(r"^(?:tag-|category-|mso)|[:\[]")
_HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden", re.IGNORECASE)


class Traits(NamedTuple):
    is_elsewhere: bool = False  # menus, comments and the like, which never hold the article's byline
    is_boilerplate: bool = False  # those, and all else that surrounds an article's text
    is_hidden: bool = False
    is_body: bool = False  # called the article's text
    is_media: bool = False  # called a picture or a video
    is_author: bool = False


def traits_of(element: HtmlElement) -> Traits:
    """This runs for most elements of a page, so it reads few attributes and remembers what names mean."""
    tag, get = element.tag, element.get
    if tag == "figure" and next(element.iter("table", "blockquote"), None) is None:
        tag = "aside"
    if _OTHER_ATTRIBUTES.isdisjoint(element.keys()):
        return _traits(tag, get("class"))
    name, role = get("id", ""), get("role")
    # The id of a heading or section is often made from its words.
    telling_id = "" if tag in HEADINGS or name.count("-") > 2 else name.rstrip("0123456789")
    its = _traits("aside" if role in _ROLES else tag, get("class"), telling_id, get("itemprop", ""))
    is_hidden = (
        its.is_hidden or get("hidden") not in (None, "until-found") or _HIDING_STYLE.search(get("style", ""))
    )
    if not is_hidden:
        return its
    # Readers can open a panel, and React streams parts of a page into elements such as "S:1".
    opens = (
        any("shown" in _meanings(each) for each in get("class", "").split())
        or get("aria-labelledby")
        or role in ("tabpanel", "region")
        or name.startswith("S:")
    )
    return its._replace(is_hidden=not opens)


def is_boilerplate_name(classes: str) -> bool:
    return _traits("div", classes).is_boilerplate


@lru_cache(maxsize=CACHE_SIZE)
def _traits(tag: str, classes: str | None, name: str = "", itemprop: str = "") -> Traits:
    meanings = {meaning for each in (classes or "").split() for meaning in _meanings(each)}
    if name:
        meanings.update({"elsewhere", "boilerplate"}.intersection(_meanings(name)))
    is_elsewhere = tag in ("nav", "figcaption", "dialog") or "elsewhere" in meanings
    return Traits(
        is_elsewhere,
        is_elsewhere or tag in _TAGS or "boilerplate" in meanings,
        tag == "noscript" or ("hidden" in meanings and "shown" not in meanings),
        "body" in meanings or "articleBody" in itemprop,
        "media" in meanings,
        "author" in meanings or "author" in itemprop,
    )


@lru_cache(maxsize=CACHE_SIZE)
def _meanings(name: str) -> tuple[str, ...]:
    name = name.lower()
    if _ABOUT_SOMETHING_ELSE.search(name):
        return ("shown",) if _SHOWN.search(name) else ()
    return tuple([meaning for meaning, pattern in _NAMES.items() if pattern.search(name)])
