"""The history crawl's dates, addresses and replies."""

import json
from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from past_web import FIELDS, day

from corpus.errors import NewssiftError
from corpus.history import queue
from corpus.history.period import Period, parse_period
from crawler.download.response import Download, Rejected
from crawler.history.addresses import may_be_article, past_link, periods_named
from crawler.history.site_lists import read_posts
from crawler.history.wayback import read_captures

YEAR = Period.of_month(2021)


@pytest.mark.parametrize(
    ("typed", "since", "until"),
    [
        ("2024", "2024-01-01", "2025-01-01"),
        (" 2023-12 ", "2023-12-01", "2024-01-01"),
        ("2024/2", "2024-02-01", "2024-03-01"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("14 March 2024", "2024-03-14", "2024-03-15"),
        ("2024-03-14T01:00+02:00", "2024-03-13T23:00", "2024-03-13T23:00:01"),
    ],
)
def test_both_ends_of_a_period_are_included_whole(typed, since, until):
    assert parse_period(typed, typed) == (day(since), day(until))


@pytest.mark.parametrize(
    "typed", ["", "soon", "2024-13", "2024-00", "2023-02-29", "03/04/2024", "0000", "1970", "9999"]
)
def test_a_bad_date_is_named(typed):
    with pytest.raises(NewssiftError, match="`until` must be a year"):
        parse_period("2020", typed)


def test_an_empty_period_is_refused():
    with pytest.raises(NewssiftError, match="is before"):
        parse_period("2024", "2023")
    with pytest.raises(NewssiftError, match="in the future"):
        parse_period("2999", None)


@given(st.text("0123456789-/:T+ ", max_size=26))
def test_any_date_gives_a_period_or_a_message(typed):
    with suppress(NewssiftError):
        period = parse_period(typed, typed)
        assert period.since < period.until and list(period.padded().months())


@pytest.mark.parametrize(
    ("path", "seen", "is_wanted"),
    [
        ("/2021/05/a-story", "2025-01-01", True),
        ("/2022/05/a-story", "2025-01-01", False),
        ("/2022/01/01/a-story", "2025-01-01", True),  # which may have been the year before in UTC
        ("/2022/11/08/election", "2021-06-01", True),
        ("/a-story", "2020-06-01", False),
        ("/a-story", "2025-01-01", True),
    ],
)
def test_an_address_and_a_sighting_bound_the_date(path, seen, is_wanted):
    link = past_link(f"http://a.test{path}", seen_at=day(seen))
    assert YEAR.overlaps(link.earliest, link.latest) == is_wanted


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (["sitemap-2021.xml", "pages.xml"], YEAR),
        (["2021/03/sitemap.xml"], Period.of_month(2021, 3)),
        (["sitemap.xml?yyyy=2021&mm=03&dd=14"], Period.of_month(2021, 3)),
        (["sitemap20210314.xml"], Period.of_month(2021, 3)),
        (["sitemap-2021-03.xml", "sitemap-2021-52.xml"], YEAR),
        (["sitemap-2021.xml", "sitemap-1989.xml"], None),
    ],
)
def test_a_sitemap_s_name_may_give_its_period(names, first):
    urls = [f"http://2019.test/{name}" for name in names]
    assert periods_named(urls).get(urls[0]) == first


def test_the_archive_s_list_is_sifted():
    articles = ["/big-lie/", "/?p=123", "/2021/05/10/x", "/story.php?id=77"]
    others = ["/", "/2021/05/", "/tag/x/", "/page/2/", "/about", "/a-b-c-d-e/embed/", "/a-b-c-d-e?share=x"]
    assert [path for path in articles + others if may_be_article(f"http://a.test{path}")] == articles


def test_a_list_of_captures_loses_only_its_odd_rows():
    stamps_and_urls = [
        ("19970126045828", "http://a.test:80/"),
        ("19971399", "http://a.test/"),
        ("19970126045828", "x"),
    ]
    lines = [
        FIELDS,
        *(["", *pair, "text/html", "200", "", "1"] for pair in stamps_and_urls),
        [],
        ["a%2C+1%21"],
    ]
    captures = [(day("1997-01-26T04:58:28"), "http://a.test:80/", "200")]
    assert read_captures(json.dumps(lines).encode()) == (captures, "a%2C+1%21")


@given(
    st.recursive(
        st.none() | st.integers() | st.text(max_size=5),
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["link", "date_gmt"]), inner)
        ),
        max_leaves=6,
    )
)
def test_any_json_gives_posts_or_a_rejection(value):
    with suppress(Rejected):
        posts = read_posts(Download("http://a.test/", 200, {}, json.dumps(value).encode()))
        assert all(post.url.startswith("http") for post in posts)


def test_posts_are_read_after_a_plugin_s_warning():
    body = (
        b'<b>Warning</b> [2] in x.php\n[{"link": "http:\\/\\/a.test\\/x", "date_gmt": "2021-05-10T12:00:00"}]'
    )
    (post,) = read_posts(Download("http://a.test/", 200, {}, body))
    assert (post.url, post.published_at) == ("http://a.test/x", day("2021-05-10T12:00"))


def test_a_long_queue_is_read_once_through(each_database, workspace, monkeypatch):
    monkeypatch.setattr(queue, "ROWS_AT_ONCE", 4)
    waiting = queue.Queue(workspace.db, "a.test", YEAR)
    urls = [f"http://a.test/{n}" for n in range(25)]
    waiting.add(past_link(url, YEAR.since + timedelta(n // 10)) for n, url in enumerate(urls))
    seen = []
    for link in waiting.due_at_site():
        seen.append(link.url)
        link.rejection = "server_error"
        waiting.save(link)
    assert sorted(seen) == sorted(urls) == sorted(link.url for link in waiting.due_at_site())
