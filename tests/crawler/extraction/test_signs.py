"""One made-up page for each sign of an article, and for each sign of a wall."""

import pytest
from made_up_pages import LINES, TITLE, URL, json_ld, meta, page, paragraphs, teasers

from crawler.extraction import is_article, walls
from crawler.extraction.page import parse_page
from crawler.extraction.text.paragraphs import find_body
from crawler.extraction.text.region import find_region

SITE = "https://paper.example"
ARTICLE_SIGNS = {
    "story's address": {"url": URL},
    "unknown address": {"url": ""},
    "announced": {"is_announced": True},
    "Open Graph article": {"head": meta("og:type", "article")},
    "schema.org article": {"head": json_ld()},
    "dated": {"is_dated": True},
    "signed": {"authors": "Ann Lee"},
    "headline": {"headline": TITLE},
    "running text": {"main": paragraphs(LINES[:4])},
    "long text": {"main": paragraphs(LINES)},
    "essay": {"main": paragraphs(LINES + [line.upper() for line in LINES])},
    "scattered text": {"main": paragraphs(LINES[:2]) + "<nav>Another section</nav>" * 60},
    "canonical link to the home page": {"head": '<link rel="canonical" href="/">'},
    "mostly teasers": {"main": teasers(6)},
    "mostly links": {"main": paragraphs(f'<a href="//b.example">{line}</a>' for line in LINES[:2])},
    "listing's address": {"url": f"{SITE}/tag/harbour"},
    "called a listing": {"body_class": "archive"},
    "called a fixed page": {"body_class": "page-id-7"},
    "service's address": {"url": f"{SITE}/about-us"},
    "home page's address": {"url": f"{SITE}/"},
}


def article_signs(url=f"{SITE}/wall", main=None, head="", body_class="", **known):
    parsed = parse_page(page(main or paragraphs(LINES[:2]), head, body_class=body_class), url)
    body = find_body(parsed, find_region(parsed, None), set())
    known = {"headline": "", "is_dated": False, "authors": None, "is_announced": False} | known
    return is_article.signs_of(is_article.Candidate(parsed, body, **known))


@pytest.mark.parametrize("name", is_article.SIGNS)
def test_a_sign_of_an_article(name):
    assert name in article_signs(**ARTICLE_SIGNS[name])
    assert name not in article_signs()


WALL_SIGNS = {
    "vendor's script": {"head": "<script>window._cf_chl_opt = {}</script>"},
    "wall's title": {"title": "Page not found"},
    "mostly stock phrases": {"lines": ["This domain is for sale."], "headline": TITLE},
    "stock phrase on a bare page": {"lines": [LINES[0], "This domain is for sale."]},
    "stock phrase amid cookies": {"lines": ["Accept all", "Each cookie is listed below.", "Thank you."]},
    "nothing but cookies": {"lines": ["Serwis zapisuje pliki cookie."]},
}


def wall_signs(lines=LINES[:1], headline="", head="", title=TITLE):
    return [name for _, name in walls.signs_of(parse_page(page("", head, title), URL), lines, headline)]


@pytest.mark.parametrize("name", walls.SIGNS)
def test_a_sign_of_a_wall(name):
    assert (wall_signs(**WALL_SIGNS[name]), wall_signs()) == ([name], [])
