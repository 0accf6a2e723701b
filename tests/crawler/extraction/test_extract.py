"""What becomes of a response. Every page here is made up."""

import unicodedata
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_pages import (
    ARTICLE_HEAD,
    LINES,
    PUBLISHED,
    TITLE,
    URL,
    json_ld,
    meta,
    page,
    paragraphs,
    read,
    story,
    teasers,
)

from corpus.records import Article
from corpus.rejections import Rejection
from corpus.utils.language import detect_language
from crawler.extraction.extract import extract


def test_an_article_has_its_title_text_date_and_language():
    assert read(story(head=ARTICLE_HEAD)) == Article(
        TITLE, "\n".join(LINES), URL, language="en", published_at=PUBLISHED
    )


@pytest.mark.parametrize("url", [URL, "https://paper.example/?p=17", "https://paper.example/wall", ""])
def test_an_article_needs_no_metadata(url):
    article = read(story(), url)
    assert (article.text, article.url, article.published_at) == ("\n".join(LINES), url or None, None)


@pytest.mark.parametrize(
    "body",
    [
        "".join(f'<div class="article-body">{paragraphs(LINES[n : n + 4])}</div><hr>' for n in (0, 4, 8)),
        "".join(f"<div><p>{line}</p>" for line in LINES),
        "<font>" * 400 + paragraphs(LINES),
        f"<div>{'<br><br>'.join(LINES)}</div>",
        f'<form><div class="sidebar-layout author-ann">{paragraphs(LINES)}</div></form>',
        paragraphs(LINES[:6])
        + '<p>Read: <a href="/x">The ten best harbours to visit this summer</a></p>'
        + paragraphs(LINES[6:]),
        paragraphs(LINES)
        + "<figure><figcaption>The wall, seen from the end of the pier last winter.</figcaption></figure>",
        paragraphs(LINES) + teasers(20),
        paragraphs(LINES)
        + f'<div id="comments">{paragraphs(["I never liked that wall, and I told them so."] * 60)}</div>',
        paragraphs(line.replace("council", "coun\x01\u200bcil") for line in LINES),
    ],
    ids=[
        "chunks",
        "unclosed",
        "deep",
        "breaks",
        "misnamed",
        "read also",
        "caption",
        "teasers",
        "comments",
        "controls",
    ],
)
def test_the_text_is_the_whole_article_and_nothing_else(body):
    assert read(story(body)).text.split("\n") == LINES


def test_the_standfirst_opens_the_text():
    standfirst = "Work is to start in May, and the harbour will stay open throughout."
    main = f"<header><h1>{TITLE}</h1><p>{standfirst}</p></header><div>{paragraphs(LINES)}</div>"
    assert read(page(main, meta("og:description", standfirst))).text.split("\n") == [standfirst, *LINES]


def test_a_page_drawn_by_scripts_is_read_from_its_json_ld():
    assert read(page("", json_ld(articleBody="\n".join(LINES)))).text.split("\n") == LINES


@pytest.mark.parametrize(
    ("language", "encoding", "line"),
    [
        (
            "fr",
            "windows-1252",
            "Le conseil a décidé mardi de reconstruire la digue du port, pour 40 € par habitant",
        ),
        ("ru", "windows-1251", "Городской совет во вторник решил перестроить стену в порту до начала зимы"),
        (
            "ja",
            "shift_jis",
            "市議会は火曜日、港の防波堤を冬までに建て直すことを決めた。工事は五月に始まる予定だという",
        ),
        ("ar", "utf-8", "قرر مجلس المدينة يوم الثلاثاء إعادة بناء جدار الميناء قبل حلول فصل الشتاء"),
    ],
)
def test_every_script_and_encoding_is_read(language, encoding, line):
    lines = [f"{line} ({n})." for n in range(8)]
    html = story(paragraphs(lines), f'<meta charset="{encoding}">{ARTICLE_HEAD}')
    article = extract(html.encode(encoding), URL, {"content-type": "text/html"})
    assert (article.text.split("\n"), article.language) == (lines, language)


def test_a_table_in_the_middle_does_not_decide_the_language():
    prose = (
        "The league has published its table, and the clubs that were at the top said they had expected it."
    )
    rows = [f"| {n} | Kurt Okonkwo-Lindqvist | 22{n} | 1 | 0 |" for n in range(60)]
    assert detect_language("\n".join([prose, prose, *rows, prose, prose])) == "en"


def test_a_text_without_letters_has_no_language():
    assert detect_language("12 345 ---") is None


@pytest.mark.parametrize(
    ("head", "main"),
    [
        ("", ""),
        ("", "<h1>The Paper</h1>"),
        (meta("og:title", f"{TITLE} - The Paper") + meta("og:site_name", "The Paper"), ""),
        (meta("og:title", "The Paper") + meta("og:site_name", "The Paper"), f"<h1>{TITLE}</h1>"),
    ],
)
def test_the_title_is_without_the_sites_name(head, main):
    assert read(page(main + paragraphs(LINES), head)).title == TITLE


@pytest.mark.parametrize(
    ("head", "byline"),
    [
        (json_ld(author=[{"name": "Ann Lee"}, {"name": "Bo Ek"}]), ""),
        (
            json_ld(author={"@id": "#a"})
            + json_ld(**{"@type": "Person", "@id": "#a", "name": "Ann Lee, Bo Ek"}),
            "",
        ),
        (meta("article:author", "https://social.example/ann") + meta("byl", "By Ann Lee and Bo Ek"), ""),
        ("", '<span class="byline">By Ann Lee &amp; Bo Ek</span>'),
    ],
)
def test_authors(head, byline):
    assert read(story(byline + paragraphs(LINES), head)).authors == "Ann Lee; Bo Ek"


@pytest.mark.parametrize(
    ("url", "canonical", "expected"),
    [
        (URL + "/amp", URL + "?utm_source=x", URL),
        (URL.replace("//", "//amp."), URL, URL),
        ("https://paper.example/?p=17", URL.removeprefix("https://paper.example"), URL),
        ("", URL, URL),
        (URL, "https://paper.example/", URL),
        (URL, "https://paper.example/news/", URL),
        (URL, URL.replace("paper", "agency"), URL),
        ("https://paper.example/show.php?id=17", "/show.php", "https://paper.example/show.php?id=17"),
    ],
)
def test_the_canonical_url_is_used_if_believable(url, canonical, expected):
    assert read(story(head=f'<link rel="canonical" href="{canonical}">'), url).url == expected


def test_linked_hosts_are_those_of_the_text():
    links = (
        '<p>The <a href="https://www.report.example/x">engineers’ report</a> came out '
        '<a href="/a">last week</a>, and <a href="https://social.example/sharer.php?u=x">you can pass '
        "it on</a> to whoever may need it.</p>"
    )
    aside = '<aside><a href="https://advert.example/">harbour</a> tours</aside>'
    assert read(story(links + aside + paragraphs(LINES))).linked_hosts == ("report.example",)


LISTED = PUBLISHED + timedelta(hours=3)
TOMORROW = f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%d}"


@pytest.mark.parametrize(
    ("head", "byline", "path", "listed", "expected"),
    [
        (ARTICLE_HEAD, "", "", LISTED, PUBLISHED),
        (json_ld(datePublished="2024-03-05T09:30:00") + ARTICLE_HEAD, "", "", None, PUBLISHED),
        ("", '<time datetime="2024-03-05T08:30Z">Tuesday</time>', "", None, PUBLISHED),
        (json_ld(datePublished="9999-01-01"), "", "", LISTED, LISTED),
        (json_ld(datePublished="1970-01-01T00:00:00Z"), "", "", None, None),
        (json_ld(datePublished=TOMORROW), "", "", None, None),
        ("", "", "/2024/03/05", LISTED, LISTED),
        ("", "", "/2024/03/05", LISTED + timedelta(days=40), datetime(2024, 3, 5, tzinfo=UTC)),
        ("", '<span class="date">March 5, 2024</span>', "", None, datetime(2024, 3, 5, tzinfo=UTC)),
    ],
)
def test_the_date_is_right_or_none(head, byline, path, listed, expected):
    url = URL.replace("/news", path or "/news")
    assert read(story(byline + paragraphs(LINES), head), url, listed=listed).published_at == expected


@pytest.mark.parametrize(
    ("head", "headers", "obeyed"),
    [
        ('<meta name="ROBOTS" content="NOINDEX, follow">', {}, True),
        ('<meta name="newssift" content="none">', {}, True),
        ("", {"x-robots-tag": "noarchive, noindex"}, True),
        ("", {"x-robots-tag": "otherbot: nofollow, newssift: noindex"}, True),
        ("", {"x-robots-tag": "otherbot: nofollow, noindex"}, False),
        ('<meta name="otherbot" content="noindex">', {}, False),
        ('<meta name="robots" content="index, max-image-preview: none">', {}, False),
    ],
)
def test_noindex_is_obeyed_if_it_is_meant_for_us(head, headers, obeyed):
    assert (read(story(head=head), headers=headers) is Rejection.NOINDEX) == obeyed


@pytest.mark.parametrize(
    ("head", "headers", "opted_out"),
    [
        ('<meta name="tdm-reservation" content="1">', {}, True),
        ("", {"tdm-reservation": "1"}, True),
        ('<meta name="robots" content="noai, noimageai">', {}, True),
        ("", {"x-robots-tag": "noai"}, True),
        ('<meta name="tdm-reservation" content="0">', {"tdm-reservation": "1"}, False),
    ],
)
def test_an_opt_out_is_recorded(head, headers, opted_out):
    assert read(story(head=head), headers=headers).opted_out == opted_out


@pytest.mark.parametrize(
    "body", [b"", b"%PDF-1.7 <p>", b'{"html": "<p>x</p>"}', b"\x89PNG\0\0", b"<rss><title>x</title></rss>"]
)
def test_other_formats_are_not_html_whatever_their_label(body):
    assert extract(body, URL, {"content-type": "text/html"}) is Rejection.NOT_HTML


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/", story(head=ARTICLE_HEAD)),
        ("/tag/harbour", page(teasers(10), ARTICLE_HEAD, "Harbour")),
        ("/news/all-about-the-harbour-wall", page(teasers(10), ARTICLE_HEAD, "Harbour")),
        ("/about-us", story(head=ARTICLE_HEAD, title="About us")),
        ("/privacy-policy", story("<p>We use cookies to count our readers.</p>", title="Privacy")),
        ("/mission", page(f"<h1>Mission</h1>{paragraphs(LINES)}", ARTICLE_HEAD, "Mission", "page page-id-7")),
        ("/login", page('<form><input type="password"></form>', title="Sign in")),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_other_pages_are_not_articles(path, html):
    assert read(html, "https://paper.example" + path) is Rejection.NOT_AN_ARTICLE


def test_a_brief_is_an_article_but_a_blurb_is_too_short():
    assert isinstance(read(story(paragraphs(LINES[:2]), ARTICLE_HEAD)), Article)
    assert read(story("<p>Watch the video.</p>", ARTICLE_HEAD)) is Rejection.TOO_SHORT


def test_a_page_past_the_limits_is_too_large():
    assert read(story("<i>x</i>" * 100_001)) is Rejection.TOO_LARGE


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "@id", "@type"]), inner)
    ),
    max_leaves=4,
)
KEYS = ["author", "headline", "publisher", "datePublished", "articleBody", "wordCount", "@graph", "@id"]
SCRAPS = [
    "<div>",
    "</div>",
    "<p>",
    "<h1>",
    "<table>",
    "<li>",
    "<a href='//['>",
    "</html>",
    "&#0;",
    "&#xd800;",
    "\0",
    "\x1b",
    LINES[0],
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS), JSON), st.lists(st.sampled_from(SCRAPS), max_size=30))
def test_any_markup_gives_a_rejection_or_storable_text(fields, scraps):
    result = read(story("".join(scraps) + paragraphs(LINES[:4]), json_ld(**fields)))
    if not isinstance(result, Rejection):
        stored = result.title + result.text.replace("\n", "") + (result.authors or "")
        assert not {"Cc", "Cs"} & set(map(unicodedata.category, stored))
