import re
from dataclasses import replace
from datetime import timedelta

import pytest
from receivers import mail_server, webhook
from support import add, made_up, write_list

import newssift
from corpus.articles.store import set_review
from corpus.utils.dates import now
from newssift.api import digest as digest_module
from newssift.digests.send import SEND_VARIABLE


@pytest.fixture
def corpus(workspace):
    write_list(reputable=["paper.test", "other.test"])
    workspace.refresh()
    return workspace


@pytest.fixture
def receivers(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with mail_server() as mail, webhook() as hook:
        monkeypatch.setenv(SEND_VARIABLE, f"{mail.url} {hook.url}")
        yield mail, hook


def urls(receiver):
    return sorted(url for body in receiver.bodies for url in re.findall(r'http://[^\s"]+', body))


@pytest.mark.usefixtures("each_database")
def test_a_week_of_digests_brings_each_story_once_whichever_deliveries_fail(
    corpus, cli, receivers, monkeypatch
):
    (mail, hook), published, start = receivers, [], now()
    for day in range(7):
        today = start + timedelta(days=day)
        monkeypatch.setattr(digest_module, "now", lambda today=today: today)
        fresh = made_up("paper.test", count=0 if day == 5 else 3, first=3 * day)
        copies = [replace(each, site="other.test", url=f"http://other.test/{day}") for each in published[-1:]]
        add(corpus, [replace(each, published_at=today - timedelta(hours=2)) for each in fresh + copies])
        published += fresh
        mail.is_down, hook.is_down = day in (0, 3), day in (2, 3)
        done = cli("digest", "--days", 1, "--limit", 3, "--new", "--send", "--title", f"Day {day}")
        assert done.exit_code == (day in (0, 2, 3)) and bool(done.output) == bool(done.exit_code)
        assert "s3cret" not in done.output
    assert urls(mail) == urls(hook) == sorted(article.url for article in published)
    assert (len(mail.bodies), len(hook.bodies)) == (4, 4)
    assert mail.bodies[0].startswith("<!doctype html>")


def test_a_story_that_was_dropped_while_it_was_owed_is_not_sent(corpus, cli, receivers):
    _, hook = receivers
    articles = made_up("paper.test", count=2)
    first, _ = add(corpus, articles)
    hook.is_down = True
    assert "Could not deliver to JSON" in cli("digest", "--new", "--send", hook.url).output
    with corpus.db.write() as connection:
        set_review(connection, first, "fake")
    hook.is_down = False
    newssift.digest(new=True, send=hook.url)
    assert urls(hook) == [articles[1].url]


def test_each_digest_remembers_its_own_stories(corpus, cli):
    add(corpus, [replace(made_up("paper.test")[0], title="Zeppelins return")])
    commands = (["digest", "--new"], ["digest", "--new", "zeppelins"])
    assert ["Zeppelins" in cli(*command).output for command in commands] == [True, True]
    assert [cli(*command).output for command in commands] == ["", ""]
    assert "Zeppelins" in cli("digest").output


def test_a_chat_gets_a_long_digest_in_parts_and_no_headline_calls_the_channel(corpus, receivers):
    articles = [replace(each, title="Hi @channel <!here>") for each in made_up("paper.test", count=20)]
    add(corpus, articles)
    with webhook("mmost") as chat:
        newssift.digest(per_site=20, send=chat.url)
    assert len(chat.bodies) > 1 and all(article.url in "".join(chat.bodies) for article in articles)
    assert not re.search(r"@channel|<\\?!here", "".join(chat.bodies))


@pytest.mark.parametrize(
    ("address", "advice"), [("", f"Set {SEND_VARIABLE}"), ("pigeon://s3cret", "pigeon://")]
)
def test_a_missing_or_unknown_destination_is_refused_without_its_secret(cli, monkeypatch, address, advice):
    monkeypatch.setenv(SEND_VARIABLE, address)
    done = cli("digest", "--send")
    assert done.exit_code == 1 and advice in done.output and "s3cret" not in done.output
