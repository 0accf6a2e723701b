"""An article's own address."""

import re
from urllib.parse import urlsplit

from corpus.utils.urls import host_of, url_key
from crawler.extraction.page import Page
from crawler.url_rules.page_kind import is_file, is_home, is_index, is_service, looks_like_article

_EDITION = re.compile(r"^(?:amp|m|mobile)\.(?=.+\.)")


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
