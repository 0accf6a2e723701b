"""What the feed, the site's other articles and an article's later pages add. Every page here is made up."""

import pytest
from made_up_pages import ARTICLE_HEAD, LINES, PLEA, PUBLISHED, TITLE, URL, json_ld, page, paragraphs, story

from corpus.records import Article
from corpus.rejections import Rejection
from crawler.download.response import Download
from crawler.extraction.announcement import Announcement
from crawler.extraction.extract import extract_pages
from crawler.extraction.site_wide import SiteSample, marks_of, without_site_wide

ENTRY = Announcement(TITLE, ("Ann Lee",), paragraphs(LINES))
SHELL = page('<div id="app"></div>', title="The Paper")


def read(*pages, url=URL, status=200, **known):
    return extract_pages([Download(url, status, {}, html.encode()) for html in pages], **known)


@pytest.mark.parametrize(
    ("html", "status"),
    [
        (SHELL, 200),
        ("", 200),
        ("", 403),
        (page("<p>Please verify that you are a human.</p>", '<meta name="robots" content="noindex">'), 200),
        (page("<p>We and our partners use cookies.</p>", title="Before you continue"), 200),
    ],
    ids=["shell", "empty", "refused", "challenge", "consent"],
)
def test_the_feed_gives_the_article_that_the_page_does_not(html, status):
    article = read(html, status=status, listed_at=PUBLISHED, announced=ENTRY).outcome
    assert article == Article(TITLE, "\n".join(LINES), URL, None, "Ann Lee", "en", PUBLISHED)


@pytest.mark.parametrize(
    "ending",
    [
        " […]",
        "",
        "&#8230;",
        '<a href="/x">Continue reading <span>The wall</span> →</a>',
        "<p>Read more</p>",
        " [&hellip;]<p>The post Wall appeared first on The Paper.</p>",
    ],
)
def test_a_summary_is_not_an_article(ending):
    summary = ENTRY._replace(html=f"<p>{' '.join(LINES[: 9 if ending else 3])}{ending}</p>")
    assert isinstance(read(SHELL, announced=summary).outcome, Rejection)


@pytest.mark.parametrize(
    "html",
    [
        story(paragraphs(LINES[:1]), json_ld(isAccessibleForFree=False)),
        page("<p>Subscribe to continue reading.</p>"),
        page("", '<meta name="robots" content="noindex">'),
        page("<h1>Page not found</h1>"),
    ],
    ids=["locked", "offer", "noindex", "gone"],
)
def test_the_feed_does_not_overrule_the_publisher(html):
    assert isinstance(read(html, announced=ENTRY).outcome, Rejection)


def test_the_page_outranks_the_feed():
    html = story("<p>By Bo Ek</p>" + paragraphs(LINES[:4]), ARTICLE_HEAD)
    article = read(html, announced=ENTRY._replace(title="Wall to be rebuilt")).outcome
    assert (article.title, article.authors, article.text.split("\n")[-1]) == (TITLE, "Bo Ek", LINES[3])


def test_a_time_with_a_zone_outranks_the_feeds_local_one():
    entry, local = Announcement(is_local_time=True), PUBLISHED.replace(hour=16)
    html = story('<time datetime="2024-03-05T08:30Z">Today</time>' + paragraphs(LINES))
    assert read(html, listed_at=local, announced=entry).outcome.published_at == PUBLISHED


def lines_of(number):
    return [f"{line} ({number})" for line in LINES[:4]]


def marks(html):
    return marks_of(*read(html)[:2])


def first_of(pages):
    """The first page's article, once the site's other pages have been seen."""
    sample = SiteSample()
    for html in pages:
        sample.add(marks(html))
    return without_site_wide(*read(pages[0])[:2], sample.site_wide())


@pytest.mark.parametrize(
    ("with_plea", "without", "is_dropped"), [(3, 2, True), (2, 0, False), (3, 3, False), (25, 0, True)]
)
def test_a_line_that_most_articles_share_is_dropped(with_plea, without, is_dropped):
    pages = [story(paragraphs(lines_of(n) + [PLEA] * (n < with_plea))) for n in range(with_plea + without)]
    text = first_of(pages).text
    assert text.split("\n") == lines_of(0) + [PLEA] * (not is_dropped)


def test_versions_of_one_article_teach_nothing():
    pages = [story(paragraphs(LINES[:count])) for count in range(12, 6, -1)]
    assert first_of(pages).text.split("\n") == LINES


@pytest.mark.parametrize(
    ("title", "heading"),
    [
        ("News you can rely on", "<h2>Wall {}</h2>"),
        ("Wall {} - News you can rely on", ""),
        ("News you can rely on", "<h1>News you can rely on</h1><h2>Wall {}</h2>"),
    ],
)
def test_a_title_that_the_articles_share_is_the_sites(title, heading):
    form = f"<html><title>{title}</title>{ARTICLE_HEAD}<div>{heading}"
    pages = [form.replace("{}", str(n)) + paragraphs(lines_of(n)) for n in range(3)]
    assert first_of(pages).title == "Wall 0"


def test_a_daily_column_keeps_its_title():
    pages = [story(paragraphs(lines_of(n))) for n in range(3)]
    assert first_of(pages).title == TITLE


@pytest.mark.parametrize(
    ("url", "href", "label", "is_next"),
    [
        (f"{URL}/", f"{URL}/2/", "2", True),
        (URL, f"{URL}/page/2", "Next", True),
        (URL, "?page=2", "›", True),
        (f"{URL}.html", f"{URL}_2.html", "2", True),
        (f"{URL}.html", f"{URL}.html?page=2", "2", True),
        ("https://paper.example/?p=17", "/?page=2&p=17", "2", True),
        (URL, f"{URL}-2", "Next", False),
        (URL, f"{URL}/comment-page-2", "2", False),
        (URL, f"{URL}/12", "12", False),
        (URL, "/news/page/2", "2", False),
        ("https://paper.example/?p=1", "/?p=2", "Next", False),
    ],
)
def test_the_next_page_is_not_the_next_post(url, href, label, is_next):
    html = story(paragraphs(LINES) + f'<div><a rel="next" href="{href}">{label}</a></div>', ARTICLE_HEAD)
    assert bool(read(html, url=url).next_url) == is_next


@pytest.mark.parametrize(
    ("url", "is_later"), [(f"{URL}/2", True), (f"{URL}?page=3", True), (f"{URL}-2", False)]
)
def test_a_later_page_is_known_by_its_link_to_the_first(url, is_later):
    assert (
        read(story(paragraphs(LINES) + f'<a href="{URL}">1</a>', ARTICLE_HEAD), url=url).is_later_page
        == is_later
    )


def part(number, lines, title=TITLE):
    return story(paragraphs(lines) + f'<a href="{URL}/{number + 1}">Next</a>', ARTICLE_HEAD, title)


def test_pages_are_joined_without_what_each_repeats():
    joined = read(
        part(1, LINES[:1]), part(2, LINES[:1] + LINES[1:6], f"{TITLE} - page 2"), part(3, LINES[6:])
    )
    assert (joined.outcome.text.split("\n"), joined.next_url) == (LINES, f"{URL}/4")


@pytest.mark.parametrize(
    "second",
    [
        part(1, LINES[:6]),
        part(2, LINES[6:], "Lifeboat crew marks fifty years"),
        part(2, ["Subscribe to continue reading."]),
    ],
    ids=["the first again", "another article", "paywall"],
)
def test_a_page_that_does_not_go_on_ends_the_article(second):
    joined = read(part(1, LINES[:6]), second)
    assert (joined.outcome.text.split("\n"), joined.next_url) == (LINES[:6], None)
