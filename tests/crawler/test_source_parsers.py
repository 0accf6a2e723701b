"""What feeds, sitemaps and pages link to. Every source here is made up."""

import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.rejections import Rejection
from crawler.discovery.parsers.detect import read_source
from crawler.discovery.parsers.links import Link, Source
from crawler.extraction.announcement import Announcement
from crawler.url_rules.page_kind import date_in_url, looks_like_article

SITE = "https://paper.example"
STORY = f"{SITE}/news/wall?id=1&lang=en"
ESCAPED = STORY.replace("&", "&amp;")
WHEN = datetime(2024, 3, 5, 8, 30, tzinfo=UTC)
ISO = "2024-03-05T09:30:00+01:00"


def read(body, url=f"{SITE}/source"):
    return read_source(body.encode() if isinstance(body, str) else body, url, {"content-type": "text/html"})


def urls(links):
    return [link.url.removeprefix(SITE) for link in links]


def rss(items):
    return f'<?xml version="1.0"?><rss version="2.0"><channel><link>{SITE}/news</link>{items}</channel></rss>'


def sitemap(paths, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{SITE}{path}</loc></{entry}>" for path in paths)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


@pytest.mark.parametrize(
    "feed",
    [
        rss(
            f"<item><link>{ESCAPED}&amp;utm_source=rss</link>"
            "<pubDate>Tue, 05 Mar 2024 08:30 GMT</pubDate></item>"
        ),
        rss(f"<item><guid>{ESCAPED}</guid><pubDate>{ISO}</pubDate></item>"),
        rss(
            f"<item><link>https://relay.example/1</link><f:origLink>{ESCAPED}</f:origLink><dc:date>{ISO}</dc:date></item>"
        ),
        f'<rdf:RDF xmlns:rdf="r" xmlns="s" xmlns:dc="d">'
        f"<item><link>{ESCAPED}</link><dc:date>{ISO}</dc:date></item></rdf:RDF>",
        f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{SITE}/news/"><entry>'
        '<link rel="replies" href="talk"/><source><link href="/other"/></source>'
        f'<link href="wall?id=1&amp;lang=en"/><published>{ISO}</published></entry></feed>',
        json.dumps({"items": [7, {"id": 1, "url": STORY, "date_published": ISO}]}),
    ],
    ids=["rss", "guid", "relayed", "rdf", "atom", "json"],
)
def test_every_kind_of_feed_gives_its_items(feed):
    assert read(feed) == Source("feed", [Link(STORY, published=WHEN)])


TEXT = "<p>Fish &amp; chips</p>"
ESCAPED_TEXT = "&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt;"
ATOM = f'<feed><entry><link href="{ESCAPED}"/><title>A &amp; B</title><author><name>Ann</name></author>'


@pytest.mark.parametrize(
    "feed",
    [
        rss(
            f"<item><media:title>Photo</media:title><title>A &amp; B</title><link>{ESCAPED}</link>"
            f"<dc:creator><![CDATA[Ann]]></dc:creator><content:encoded><![CDATA[{TEXT}]]></content:encoded></item>"
        ),
        f'{ATOM}<content type="html">{ESCAPED_TEXT}</content></entry></feed>',
        f'{ATOM}<content type="xhtml">{TEXT}</content></entry></feed>',
        json.dumps(
            {"items": [{"url": STORY, "title": "A & B", "authors": [{"name": "Ann"}], "content_html": TEXT}]}
        ),
    ],
    ids=["rss", "atom", "xhtml", "json"],
)
def test_an_entry_gives_its_title_authors_and_text(feed):
    assert read(feed).articles[0].announced == Announcement("A & B", ("Ann",), TEXT)


@pytest.mark.parametrize(("paragraphs", "is_text"), [(3, False), (100, True)])
def test_only_a_long_description_may_be_the_text(paragraphs, is_text):
    feed = rss(f"<item><link>{ESCAPED}</link><description>{ESCAPED_TEXT * paragraphs}</description></item>")
    assert read(feed).articles[0].announced.html == TEXT * paragraphs * is_text


def test_a_news_sitemap_gives_the_title_and_says_if_its_time_is_local():
    news = "<n:title>A &amp; B</n:title><n:publication_date>2024-03-05T09:30:00</n:publication_date>"
    source = read(f"<urlset><url><loc>{ESCAPED}</loc><n:news>{news}</n:news></url></urlset>")
    assert source.articles[0].announced == Announcement("A & B", is_local_time=True)


@pytest.mark.parametrize(
    "fields",
    [
        '<link xml:base="/news/" href="wall"/>',
        "<link>paper.example/news/wall</link>",
        f"<link>https://discussed.example/a</link><guid>{SITE}/news/wall</guid>",
        f'<link href="https://discussed.example/a"/><link rel="related" href="{SITE}/news/wall"/>',
        f"<thumbs><640x480>/a.png</640x480></thumbs><link>{SITE}/news/wall</link>",
    ],
)
def test_an_entry_leads_to_its_own_page(fields):
    assert urls(read(rss(f"<item>{fields}</item>")).articles) == ["/news/wall"]


def test_an_update_is_not_a_publication():
    atom = f'<feed><entry><link href="{ESCAPED}"/><updated>{ISO}</updated></entry></feed>'
    assert read(atom).articles == [Link(STORY, modified=WHEN)]


FEED = rss(f"<item><title>T</title><link>{ESCAPED}</link></item><item><link>{SITE}/second</link></item>")


@pytest.mark.parametrize(
    "feed",
    [
        f"\ufeff\n\n{FEED}",
        f"<br><b>Warning</b>: headers already sent\n{FEED}",
        FEED.replace("&amp;", "&"),
        FEED.replace("&amp;", "&amp;amp;"),
        FEED.replace(ESCAPED, f"\n<![CDATA[{STORY}]]>\n"),
        FEED.replace(">T<", ">Fish &nbsp;& chips\x01 <br><"),
        FEED.replace("</channel></rss>", f"<item><link>{SITE}/cut-sho"),
        FEED.replace("&amp;", "&#038;").replace(">T<", ">&#xd800;<"),
        FEED.encode("utf-16"),
        gzip.compress(FEED.encode(), mtime=0),
    ],
    ids=[
        "blank lines",
        "warning",
        "bare &",
        "escaped twice",
        "cdata",
        "html",
        "truncated",
        "references",
        "utf-16",
        "gzip",
    ],
)
def test_a_sloppy_feed_gives_what_a_clean_one_does(feed):
    assert {link.url for link in read(feed).articles} == {STORY, f"{SITE}/second"}


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "private").write_text("secret")
    doctype = f'<!DOCTYPE rss [<!ENTITY a "secret"><!ENTITY b SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    source = read(f"{doctype}<rss><item><link>{SITE}/x-&a;-&b;</link></item></rss>")
    assert urls(source.articles) == ["/x-&a;-&b;"]


def test_only_web_links_are_kept():
    assert not read(rss("<item><link>file://paper.example/notes</link></item><item><link/></item>")).articles


def test_a_news_sitemap_gives_both_dates_and_no_images():
    entry = (
        f"<url><image:image><image:loc>{SITE}/photo</image:loc></image:image><loc> {ESCAPED} </loc>"
        f"<lastmod>2024-03-06</lastmod><news:news><news:publication_date>{ISO}</news:publication_date></news:news></url>"
    )
    assert read(f"<urlset>{entry}</urlset>") == Source(
        "sitemap", [Link(STORY, WHEN, datetime(2024, 3, 6, tzinfo=UTC))]
    )


def test_a_text_sitemap_is_read():
    assert urls(read(f"\ufeff{SITE}/a\r\n\r\n{SITE}/b\r\n{SITE}/a").articles) == ["/a", "/b"]


def test_only_what_is_plainly_no_article_is_left_out():
    kept = [
        "/?p=7",
        "/wall",
        "/about",
        "/tag/harbour/council-votes-to-rebuild-the-wall",
        "/category/81234567",
    ]
    assert urls(read(sitemap(["/", "/tag/harbour/", "/author/ann-lee", "/wall.JPG", *kept])).articles) == kept


@pytest.mark.parametrize(("root", "entry"), [("sitemapindex", "sitemap"), ("urlset", "url")])
def test_an_index_gives_the_sitemaps_that_may_list_articles(root, entry):
    kept = ["/post-sitemap2.xml", "/sitemap-2024-03.xml.gz", "/category/news-sitemap.xml", "/vintage.xml"]
    source = read(
        sitemap(["/post_tag-sitemap.xml", "/wp-sitemap-users-1.xml", "/videositemap.xml", *kept], root, entry)
    )
    assert (source.kind, urls(source.sitemaps)) == ("sitemap_index", kept)


def test_a_sitemap_is_bounded_as_its_protocol_says():
    assert read(gzip.compress(b" " * 53_000_000, 1)).rejection is Rejection.TOO_LARGE


def test_a_sitemap_that_is_too_long_keeps_both_ends():
    found = urls(read("".join(f"{SITE}/{n}\n" for n in range(50_010))).articles)
    assert (len(found), found[0], found[-1]) == (50_000, "/0", "/50009")


@pytest.mark.parametrize(
    ("feed", "url", "following"),
    [
        (rss('<atom:link href="/f?a=1&amp;page=2" rel="next"/>'), "/f", ["/f?a=1&page=2"]),
        (rss('<item><atom:link rel="next" href="/news/part-two"/></item>'), "/f", []),
        (rss("<generator>https://wordpress.org/?v=6.8</generator>"), "/feed/", ["/feed/?paged=2"]),
        ('<feed><generator uri="https://wordpress.org/"/></feed>', "/?feed=a&paged=2", ["/?feed=a&paged=3"]),
        (json.dumps({"items": [], "next_url": f"{SITE}/2.json"}), "/1.json", ["/2.json"]),
    ],
)
def test_a_feed_gives_its_next_page(feed, url, following):
    assert read(feed, SITE + url).sections == [SITE + path for path in following]


def test_a_page_gives_its_feeds_stories_and_sections():
    paths = [
        "/tag/boats",
        "/sport",
        "/about",
        "/login",
        "/?s=wall",
        "/map.pdf",
        "/page/2",
        "/news",
        "/",
        "mailto:a@b.example",
    ]
    source = read(
        '<html><head><link rel="alternate" type="application/rss+xml" href="/feed/">'
        '<link rel="alternate" type="application/rss+xml" href="/comments/feed/">'
        '<link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2"></head><body>'
        '<a href="/2024/03/05/wall#comments">3</a><a href="/2024/03/05/wall">Wall</a>'
        '<a href="/harbour-wall-vote">Council votes to rebuild the wall</a><p>We use cookies.</p>'
        + "".join(f'<a href="{path}">More</a>' for path in paths)
    )
    assert (source.kind, source.feeds) == ("page", [f"{SITE}/feed/"])
    assert urls(source.articles) == ["/2024/03/05/wall", "/harbour-wall-vote"]
    assert source.sections == [SITE + path for path in ("/news", "/page/2", "/sport", "/tag/boats")]


@pytest.mark.parametrize(
    ("html", "rejection"),
    [
        ("<html><h1>paper.example</h1><p>This domain may be for sale.</p>", Rejection.PARKED),
        ('<html><script>window.location.href="/lander"</script>', Rejection.PARKED),
        ("<html><title>Just a moment...</title>", Rejection.CHALLENGE),
        ("<html><p>We and our partners use cookies.</p><button>Accept all</button>", Rejection.CONSENT_WALL),
        (
            '<html><p>We use cookies.</p><a href="/news">News</a><a href="/sport">Sport</a>',
            None,
        ),
    ],
)
def test_a_wall_in_place_of_a_page_is_named(html, rejection):
    assert read(html).rejection is rejection


@pytest.mark.parametrize("body", [b"", b"Not found", b'{"error": 1}', b"\x1f\x8bbroken", b"\x89PNG\0"])
def test_anything_else_is_unknown(body):
    assert read(body) == Source("unknown")


@pytest.mark.parametrize(
    ("path", "anchor", "is_story"),
    [
        ("/2024/03/05/wall", "", True),
        ("/council-votes-to-rebuild-the-wall.html", "", True),
        ("/news/articles/c4gz7k2p1xno", "", True),
        ("/?p=812", "", True),
        ("/harbour-wall-vote", "Council votes to rebuild the wall", True),
        ("/local/4812", "市議会が港の防波堤の建て直しを決定", True),
        ("/harbour-wall-vote", "Harbour", False),
        ("/2024/03/05/", "", False),
        ("/?cat_id=4", "", False),
        ("/author/ann-van-lee", "All the stories by Ann van Lee", False),
        ("/terms-of-use", "Read the terms of use here", False),
        ("/2024/03/wall-seen-from-the-pier.jpg", "", False),
    ],
)
def test_links_to_stories_are_told_from_others(path, anchor, is_story):
    assert looks_like_article(SITE + path, anchor) == is_story


@pytest.mark.parametrize(
    "path", ["/2024/03/05/x", "/2024/3/5/x", "/2024/mar/05/x", "/x-2024-03-05/", "/20240305-x"]
)
def test_a_day_in_a_url_is_read(path):
    assert date_in_url(SITE + path) == datetime(2024, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "path", ["/2024/03/x", "/2024/03/10-best-walls", "/2024/13/05/x", "/120240305", "/20880305"]
)
def test_other_numbers_in_a_url_are_no_day(path):
    assert date_in_url(SITE + path) is None


SCRAPS = [
    "<rss>",
    "<urlset>",
    "<html>",
    "<item>",
    "</item>",
    "<url>",
    "<loc>",
    "</loc>",
    "<link>",
    "</link>",
    "<a href='",
    "'>",
    "&",
    "<![CDATA[",
    SITE,
    "/x",
    "//[",
    "\0",
    "{",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(SCRAPS), max_size=25))
def test_any_bytes_give_only_web_links(scraps):
    source = read("".join(scraps))
    assert all(url.startswith("https://") for url in [link.url for link in source.articles] + source.sections)
