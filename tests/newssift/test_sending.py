import re
from dataclasses import replace
from datetime import timedelta

import pytest
from receivers import mail_server, webhook
from support import add, crawl, made_up, write_list

import newssift
from corpus.articles.store import set_review
from corpus.crawl_state.health import Health, save_health
from corpus.crawl_state.runs import finish_run, start_run
from corpus.rejections import Problem
from corpus.utils.dates import now
from newssift.api import digest as digest_module
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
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


@pytest.mark.usefixtures("each_database")
def test_status_sends_each_problem_once_while_it_lasts(corpus, cli, receivers, monkeypatch):
    mail, hook = receivers

    def report(problem, exit_code=0):
        with corpus.db.write() as connection:
            save_health(connection, Health("paper.test", problem=problem, visited_at=now()))
        done = cli("status", "--send")
        assert done.exit_code == exit_code and bool(done.output) == bool(exit_code)
        return len(mail.bodies), len(hook.bodies)

    assert report(None) == (0, 0)
    hook.is_down = True
    assert report(Problem.DEAD, exit_code=1) == (1, 0)
    hook.is_down = False
    assert [report(each) for each in (Problem.DEAD, None, Problem.DEAD)] == [(1, 1), (1, 1), (2, 2)]
    assert hook.bodies[0].startswith("paper.test: ")

    with corpus.db.write() as connection:
        finish_run(connection, start_run(connection), "failed")
    assert report(None) == (3, 3) and "The last crawl failed" in hook.bodies[-1]
    monkeypatch.setattr("newssift.api.workspace.now", lambda: now() + timedelta(days=3))
    assert report(None) == (4, 4) and "No crawl has finished" in hook.bodies[-1]


def test_the_cron_line_prints_nothing_after_a_healthy_run_but_still_its_faults(web):
    write_list(reputable=["http://paper.test"])
    publish(web, "http://paper.test", make_articles("paper.test", "reputable", 2))
    assert crawl("-L", "ERROR") == "" and len(newssift.search()) == 2
    write_list(faek=["paper.test"])
    assert "unknown key" in crawl("-L", "ERROR", exit_code=1)
