"""The ways in which a publisher reserves text and data mining."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import add, made_up, write_list

from corpus.crawl_state.reservations import Signals
from crawler.download.robots import Robots
from crawler.extraction.page import parse_page
from crawler.extraction.permissions import is_opted_out
from crawler.runs.reservations import OriginRules, read_tdmrep

URL = "http://a.test/news/a"


@pytest.mark.parametrize(
    ("text", "reserved"),
    [
        ("User-Agent: *\nContent-Signal: search=yes,ai-train=no\nAllow: /", True),
        ("content-signal: AI-Train = No", True),
        ("User-agent: *\nContent-Usage: train-ai=n", True),
        ("User-agent: *\n# Content-Signal: ai-train=no\nContent-Signal: ai-input=no, ai-train=yes", False),
        ("User-agent: *\nContent-Signal: /shop/ ai-train=no\nDisallow: /news", False),
        ("User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /news/ ai-train=yes", False),
        ("User-agent: *\nDisallow: /x\n\nUser-agent: GPTBot\nContent-Signal: ai-train=no", False),
        ("User-agent: *\nAllow: /\nUser-agent: NewsSift/1\nContent-Signal: ai-train=no", True),
    ],
)
def test_signals_in_robots_txt_go_by_group_and_path(text, reserved):
    assert OriginRules(Signals(Robots(text.encode()).training_rules)).forbid_training(URL) is reserved


@pytest.mark.parametrize(
    ("text", "reserved"),
    [
        ('\ufeff[{"location": "/", "tdm-reservation": 1}]', True),
        ('{"location": "*", "tdm-reservation": "1"}', True),
        ('[7, {"location": "/news/*$", "tdm-reservation": 1}]', True),
        ('[{"location": "/", "tdm-reservation": 0}, {"location": "/news/", "tdm-reservation": 1}]', False),
        ('[{"location": "/News/", "tdm-reservation": 1}, {"location": "/", "tdm-reservation": 2}]', False),
        ("<html>Not found</html>", False),
    ],
)
def test_the_first_rule_of_tdmrep_that_matches_counts(text, reserved):
    assert OriginRules(Signals(tdmrep=read_tdmrep(text.encode()))).reserve_mining(URL) is reserved


@given(st.text(), st.none() | st.floats() | st.text() | st.lists(st.integers()) | st.just(1))
def test_any_rule_leaves_a_later_one_for_the_whole_site_in_force(location, reservation):
    rules = [{"location": location, "tdm-reservation": reservation}, {"location": "/", "tdm-reservation": 1}]
    reserved = OriginRules(Signals(tdmrep=read_tdmrep(json.dumps(rules).encode()))).reserve_mining(URL)
    assert reserved or reservation in (0, "0")


@pytest.mark.parametrize(
    ("headers", "reserved"),
    [
        ({"tdm-reservation": "0\n1"}, True),
        ({"tdm-reservation": "1, 1"}, True),
        ({"tdm-reservation": "10"}, False),
        ({"content-signal": "ai-train=no, search=yes"}, True),
        ({"content-usage": "train-ai=y"}, False),
    ],
)
def test_headers_may_be_repeated_or_joined(headers, reserved):
    assert is_opted_out(parse_page("<html><p>Text</p></html>", URL), headers) is reserved


def test_status_says_how_much_training_loses(each_database, workspace, cli):
    write_list(reputable=["paper.test"], fake=["spam.test"])
    first, *others = made_up("paper.test", count=4)
    add(workspace, [replace(first, opted_out=True), *others, *made_up("spam.test")])
    assert "publishers opt out: 1 of 4 reputable (25%)." in cli("status").output
    with workspace.list_path.open("a") as file:
        file.write("settings: {train_on_opted_out: true}")
    assert "opt out" not in cli("status").output
