from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.utils.urls import MAX_URL_LENGTH, clean_url, host_of, url_key

PIECES = [*"/./?&=#%;@:\\ []aZé\t\x00", "..", "%2e", "%2F", "%41", "%zz", "utm_x=1", ";jsessionid=1", "%3B"]
tails = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (" HTTP://WWW.Paper.Example:80 ", "http://www.paper.example/"),
        ("https://paper.example.:8443/A#top", "https://paper.example:8443/A"),
        ("https://user:secret@paper.example/", "https://paper.example/"),
        ("https://bücher.example。/é", "https://xn--bcher-kva.example/%C3%A9"),
        ("https://paper.example/a?utm_source=x&id=7&fbclid=y", "https://paper.example/a?id=7"),
        ("https://paper.example/a;jsessionid=12AB", "https://paper.example/a"),
        ("https://paper.example/%7ea%2fb 100%", "https://paper.example/~a%2Fb%20100%25"),
        ("https://paper.example/world/../sponsored/./a", "https://paper.example/sponsored/a"),
        ("https://spam.example\\@paper.example/", "https://spam.example/@paper.example/"),
        ("http://[0:0::1]:8000/", "http://[::1]:8000/"),
    ],
)
def test_a_url_has_one_spelling(typed, clean):
    assert clean_url(typed) == clean


@pytest.mark.parametrize(
    "typed",
    [
        *("", "paper.example", "javascript:alert(1)", "file://paper.example/etc", "http://", "http://a b/"),
        *("http://a.example:port/", "http://[::1", "http://[fe80::1%eth0]/", "http://a.example/\ud800"),
        *("http://a[::1]b.example/", "http://[::1]b.example/"),
        pytest.param("http://a.example/" + "a" * MAX_URL_LENGTH, id="too long"),
    ],
)
def test_anything_else_is_no_url(typed):
    assert clean_url(typed) is None


@pytest.mark.parametrize("name", ["pk_id", "ns_id", "at_no", "mc_id", "itm_no", "wt_id", "ncid", "smid"])
def test_a_parameter_that_may_name_an_article_is_kept(name):
    tracking = "pk_campaign=1&ns_mchannel=rss&at_medium=RSS&at_custom4=7&WT.mc_id=2&ocid=social&ito=1490"
    assert clean_url(f"http://a.example/v?{name}=17&{tracking}") == f"http://a.example/v?{name}=17"


def test_a_link_is_read_against_its_page():
    page = "https://paper.example/world/today"
    assert clean_url("../sport/a", page) == "https://paper.example/sport/a"
    assert clean_url("//other.example", page) == "https://other.example/"


def test_www_is_no_part_of_a_name_unless_it_is_the_name():
    assert host_of("https://www.paper.example:8443/") == "paper.example"
    assert host_of("https://www.www.paper.example/") == "paper.example"
    assert host_of("https://www.example/") == "www.example"


def test_the_spellings_of_a_page_share_a_key():
    same = [
        "http://www.a.example/x/?b=2&a=1",
        "https://a.example/x/amp?a=1&b=2",
        "https://a.example/x?a=1&b=2&amp",
    ]
    others = ["https://a.example/x?a=1", "https://a.example/X?a=1&b=2", "https://b.a.example/x?a=1&b=2"]
    assert len({url_key(url) for url in same}) == 1
    assert len({url_key(url) for url in same + others}) == 4


@given(tails)
def test_cleaning_keeps_the_host_and_is_done_after_one_pass(tail):
    clean = clean_url(f"https://paper.example/{tail}")
    assert urlsplit(clean).netloc == "paper.example"
    assert clean_url(clean) == clean


@given(st.text() | tails)
def test_any_text_gives_printable_ascii_or_nothing(text):
    clean = clean_url(f"http://{text}")
    assert clean is None or (clean.isascii() and clean.isprintable() and " " not in clean)
