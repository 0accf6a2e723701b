"""Titles, authors and dates whose sources disagree. Every page here is made up."""

from datetime import UTC, datetime, timedelta

import pytest
from made_up_pages import ARTICLE_HEAD, LINES, PUBLISHED, TITLE, URL, json_ld, meta, paragraphs, read, story

from crawler.extraction.metadata.names import names_in
from crawler.extraction.page import parse_page

TEXT = paragraphs(LINES)
LOGO = "<header><h1>The Harbour Towns Independent</h1></header>"


def raw(body, title="", head="", lang="en"):
    return (
        f'<html lang="{lang}"><head><title>{title}</title>'
        f"{meta('og:type', 'article')}{head}</head><body>{body}</body></html>"
    )


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Harbour wall vote: what we know", f"<h1>{TITLE}</h1>", TITLE),
        (
            "Quay Notes - News you can rely on",
            f"<article><h1>Fares to double</h1>{TEXT}</article>",
            "Fares to double",
        ),
        (
            "Quay Notes - News you can rely on",
            f"<div><h1>Ferry fares are to double</h1>{TEXT}</div>",
            "Ferry fares are to double",
        ),
        (
            "Fares to double - The Harbour Towns Independent",
            f'{LOGO}<h2 class="entry-title">Fares to double</h2>',
            "Fares to double",
        ),
        (
            "Fares to double - The Harbour Towns Independent",
            f"{LOGO}<article><h2>Fares to double</h2>{TEXT}</article>",
            "Fares to double",
        ),
        (f"Quay Notes: {TITLE}", f'<h1><a href="/">Quay Notes</a></h1><h3>{TITLE}</h3>', TITLE),
        (TITLE, f"<h1><span>Exclusive</span><span>{TITLE}</span></h1>", TITLE),
        (TITLE, "<h1>Council votes to rebuild<br>the harbour wall</h1>", TITLE),
        (TITLE, "<h1>Local news</h1>", TITLE),
        (
            "Ferries Ltd - notice of a sale | Quay Notes",
            "<h1>Ferries Ltd - notice of a sale</h1>",
            "Ferries Ltd - notice of a sale",
        ),
    ],
    ids=range(10),
)
def test_the_title_is_the_headline_that_readers_see(title, body, expected):
    assert read(raw(body if TEXT in body else body + TEXT, title)).title == expected


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Ann Lee and Bo Ek", ["Ann Lee", "Bo Ek"]),
        ("Written by: Ann Lee, Senior Reporter", ["Ann Lee"]),
        ("Von Ann Lee", ["Ann Lee"]),
        ("Bo Ek, Jr., Ann Lee, PhD", ["Bo Ek, Jr.", "Ann Lee, PhD"]),
        ("Ann Lee, AFP", ["Ann Lee", "AFP"]),
        ("Posted by Ann Lee on March 5, 2024", ["Ann Lee"]),
        ("Ann Lee. Reviewed by Bo Ek", ["Ann Lee"]),
        ("ann@paper.example (Ann Lee)", ["Ann Lee"]),
        ("Byron Parr", ["Byron Parr"]),
        ("https://social.example/ann", []),
        ("admin", []),
    ],
)
def test_a_byline_gives_only_names(byline, names):
    assert names_in(byline) == names


COMMENT = '<div id="respond"><div class="comment"><span class="author">By Gull Watcher</span></div></div>'


@pytest.mark.parametrize(
    ("head", "byline", "after", "expected"),
    [
        ("", "<div><span>By</span> <a>Ann Lee</a> and <a>Bo Ek</a></div>", "", "Ann Lee; Bo Ek"),
        ("", '<a href="/author/a"><img></a><a href="/author/a">Ann Lee</a>', "", "Ann Lee"),
        ("", "<div>Ann Lee</div><div>Staff writer</div>", "", "Ann Lee"),
        ("", "<div>5 March 2024 | by Ann Lee</div>", "", "Ann Lee"),
        (json_ld(author="jsmith"), "<p>By Ann Lee</p>", "", "Ann Lee"),
        (json_ld(author="Web Desk"), "<p>By Ann Lee</p>", "", "Ann Lee"),
        (
            meta("author", "The Paper") + meta("og:site_name", "The Paper"),
            '<b class="author">Ann Lee</b>',
            "",
            "Ann Lee",
        ),
        (meta("author", "The Paper") + meta("og:site_name", "The Paper"), "", "", "The Paper"),
        ("", "", '<div class="author-box"><h4>Ann Lee</h4></div>', "Ann Lee"),
        ("", "", COMMENT, None),
        (
            "",
            "",
            (
                '<div><h2>3 Comments</h2><div><b class="author">Gull Watcher</b>'
                "<p>About time that they did something about it.</p></div></div>"
            ),
            None,
        ),
        (
            "",
            "",
            '<aside><h3><a href="/x">Ferry sold</a></h3><span class="byline">By Bo Ek</span></aside>',
            None,
        ),
        ("", "<p>Photo by Bo Ek</p><div>Edited by <a href='/author/b'>Bo Ek</a></div>", "", None),
        ("", "<p>By Tuesday it was gone.</p>", "", None),
    ],
    ids=range(14),
)
def test_the_authors_are_those_who_signed(head, byline, after, expected):
    assert read(story(byline + TEXT, head, after=after)).authors == expected


def test_an_author_s_name_may_hold_the_site_s():
    assert read(story(TEXT, meta("author", "Bo Ek, Al Paperno"))).authors == "Bo Ek; Al Paperno"


DAY = datetime(2024, 3, 5, tzinfo=UTC)
TODAY = f"{datetime.now(UTC):%Y-%m-%d}"


@pytest.mark.parametrize(
    ("lang", "byline", "expected"),
    [
        ("en", "March 5, 2024 10:30 AM ET", DAY.replace(hour=15, minute=30)),
        ("de", "5. März 2024, 14:30 Uhr", DAY.replace(hour=14, minute=30)),
        ("pl", "5 marca 2024", DAY),
        ("ar", "الثلاثاء، ٥ مارس ٢٠٢٤", DAY),
        ("ar", "٥\u200f/٣\u200f/٢٠٢٤", DAY),
        ("fa", "۵ مارس ۲۰۲۴", DAY),
        ("fa", "۱۴۰۲/۱۲/۱۵", None),  # in the Solar Hijri calendar
        ("bn", "৫ মার্চ ২০২৪", DAY),
        ("hi", "५ मार्च २०२४", DAY),
        ("ja", "２０２４／３／５ １４：３０", DAY.replace(hour=14, minute=30)),
        ("en-GB", "05/03/2024", DAY),
        ("en-US", "03/05/2024", DAY),
        ("en", "03/05/2024", None),
        ("en", "<b>Updated</b> April 9, 2024 <b>Published</b> March 5, 2024", DAY),
        ("en", "Published March 5, 2024, updated April 9, 2024", DAY),
        ("en", "Updated April 9, 2024 | First published March 5, 2024", DAY),
        (
            "en",
            '<time class="updated" datetime="2024-04-09">x</time><time datetime="2024-03-05">y</time>',
            DAY,
        ),
    ],
)
def test_the_bylines_date_is_read_in_the_pages_language(lang, byline, expected):
    html = raw(f"<article><h1>{TITLE}</h1><div>{byline}</div>{TEXT}</article>", TITLE, lang=lang)
    assert read(html).published_at == expected


@pytest.mark.parametrize("zero", "\u0660\u06f0\u0966\u0e50\u1040\uff10")
@pytest.mark.parametrize("date", ["2024-03-05T09:30:00+01:00", "1709627400"])
def test_a_declared_date_may_be_in_any_script_s_digits(zero, date):
    written = date.translate({ord("0") + n: ord(zero) + n for n in range(10)})
    assert read(story(TEXT, meta("article:published_time", written))).published_at == PUBLISHED


@pytest.mark.parametrize(
    "masthead", ["<header>{}</header>", '<div class="top-bar">{}</div>', "<div>{}</div>"]
)
@pytest.mark.parametrize("listed", [PUBLISHED, None])
def test_todays_date_in_the_masthead_is_not_the_articles(masthead, listed):
    today = masthead.format(f'<time datetime="{TODAY}">Today</time>')
    html = raw(f"{today}<div><h1>{TITLE}</h1>{TEXT}</div>", TITLE)
    assert read(html, listed=listed).published_at == listed


@pytest.mark.parametrize(
    ("head", "byline", "listed"),
    [
        (meta("article:published_time", f"{TODAY}T00:00:01Z"), "", PUBLISHED),
        (ARTICLE_HEAD, "", PUBLISHED + timedelta(days=90)),
        (ARTICLE_HEAD, "<div>5 March 2024</div>", PUBLISHED - timedelta(days=90)),
        (meta("article:published_time", "2024-03-05 16:30:00"), "", PUBLISHED),
    ],
    ids=["page stamped as it is served", "announced again", "feed outvoted", "page without a zone"],
)
def test_sources_of_the_date_are_weighed(head, byline, listed):
    assert read(story(byline + TEXT, head), listed=listed).published_at == PUBLISHED


def test_the_first_base_with_an_address_counts():
    html = '<html><base target="_top"><base href="/one/"><base href="/two/"><p>x'
    assert parse_page(html, URL).base == "https://paper.example/one/"


def test_the_date_of_a_story_that_is_listed_below_is_not_the_article_s():
    link = '<a href="/news/ferry">Ferry fares rise again this spring</a>'
    below = f'<ul><li>{link}<time datetime="2020-01-01">Jan 1, 2020</time></li></ul>'
    assert read(story(after=below)).published_at is None
