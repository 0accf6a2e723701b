"""The requests that the web page refuses, and the headers that protect its readers."""

import socket

import pytest
from support import add, made_up, rows
from web_support import OWN, add_scored, find, words


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/?page=0", 400, "“page” must be a whole number"),
        ("/?page=²", 400, "“page” must be a whole number"),
        ("/?min_score=nan", 400, "This must be a number from 0 to 1"),
        ("/?since=soon", 400, "This must be a date"),
        ("/?until=9999-12-31", 400, "This must be a date"),
        ("/?verdict=true", 400, "must be one of: fake, reputable, unsure"),
        ("/?q=-only", 400, "at least one word"),
        ("/?q=" + "a" * 3000, 400, "2,000 characters at most"),
        ("/feed.atom?since=soon", 400, "since: This must be a date"),
        ("/check/gone", 404, "no longer kept"),
        ("/sites?section=x", 400, "must be one of"),
        ("/model?version=1e3", 400, "“version” must be a whole number"),
        ("/articles/7", 404, "There is no article 7"),
        ("/articles/" + "9" * 30, 404, "There is no such page"),
        ("/articles/7/review?review=fake", 405, "not allowed"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_a_message(client, path, status, message):
    assert message in words(client.get(path), status)


@pytest.mark.parametrize(
    ("path", "form", "status", "message"),
    [
        ("/check", {"item": " "}, 400, "Paste a URL or a text"),
        ("/check", {"item": "http://new.test/a\n" * 101}, 400, "100 items at a time"),
        ("/check", {"item": "a" * 1_000_001}, 400, "newssift check FILE"),
        ("/check", {"item": "a" * 11_000_000}, 413, "newssift check FILE"),
        ("/articles/7/review", {}, 400, "“review” must be one of"),
        ("/articles/7/review", {"review": "fake"}, 404, "There is no article 7"),
    ],
)
def test_a_bad_form_gets_a_message(client, web, path, form, status, message):
    assert message in words(client.post(path, data=form, headers=OWN), status)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:81"},
        OWN | {"Sec-Fetch-Site": "same-site"},
        OWN | {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_origins_cannot_write(client, workspace, headers):
    add_scored(workspace, "new.test", 0.5)
    for path in ("/articles/1/review", "/check"):
        assert client.post(path, data={"review": "fake", "item": "a b"}, headers=headers).status_code == 403
    assert rows(workspace)[0]["label"] is None


@pytest.mark.parametrize("host", ["rebound.test", "localhost.rebound.test:8765", "127.0.0.1.test"])
@pytest.mark.parametrize("path", ["/", "/static/style.css", "/missing"])
def test_a_rebound_name_gets_nothing(client, host, path):
    answer = client.get(path, headers={"Host": host})
    assert answer.status_code == 400 and answer.text.startswith("newssift answers only as")


@pytest.mark.parametrize("path", ["/", "/missing"])
def test_every_answer_forbids_inline_scripts_and_framing(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_only_http_links_are_made_and_they_send_no_referrer(client, workspace):
    good, bad = made_up("new.test", count=2)
    bad.url, bad.title = "javascript:alert(1)", "txt.\u202eexe"
    ids = add(workspace, [good, bad])
    first, second = (client.get(f"/articles/{id_}") for id_ in ids)
    assert find(first, "//a[contains(@rel, 'noreferrer')]/@href") == [good.url]
    assert "javascript:" not in second.text and "\u202e" not in second.text


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1 and "in use. Choose another with --port" in result.output
