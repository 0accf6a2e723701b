"""A run as a whole: scores, reports, exit codes, kills and budgets."""

import csv
import json
import resource
import signal
import subprocess
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

import psutil
import pytest
from scenarios import store_without_waiting
from support import CRAWL, TRAINING_LIST, TRAINING_SITES, crawl, rows, wait_for, write_list

import newssift
from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer


def publish(web, site, count, style="reputable"):
    articles = make_articles(site, style, count)
    site_pages.publish(web, f"http://{site}", articles)
    return articles


def publish_training_sites(web, count):
    for label, sites in TRAINING_SITES.items():
        for site in sites:
            publish(web, site, count, label)


@pytest.mark.usefixtures("each_database")
def test_the_first_crawl_ends_scored_and_later_articles_are_scored_on_arrival(web, workspace, cli):
    workspace.list_path.write_text(TRAINING_LIST)
    publish_training_sites(web, 26)
    said = crawl("-O", "first.jsonl")
    first = rows(workspace)
    flagged = sum(row["verdict"] == "fake" for row in first)
    assert len(first) == 208 and all(row["fake_probability"] is not None for row in first)
    assert f"208 new, {flagged} flagged, 0 rejected, 0 failed" in said and len(said.splitlines()) < 12
    exported = [json.loads(line) for line in (workspace.folder / "first.jsonl").read_text().splitlines()]
    assert {(r["url"], r["fake_probability"]) for r in exported} == {
        (r["url"], r["fake_probability"]) for r in first
    }

    publish_training_sites(web, 27)
    assert "Model 1 (naive-bayes) is still active" in crawl()
    assert [(row["model_id"], bool(row["verdict"])) for row in rows(workspace)[208:]] == [(1, True)] * 8
    assert [run["stored"] for run in newssift.status().runs] == [8, 208]
    assert "Model 1 (naive-bayes)" in cli("status").output


def test_with_too_little_data_the_reason_says_what_is_missing(web, workspace):
    publish(web, "paper.test", 3)
    write_list(reputable=["paper.test"], fake=["{site: uncrawled.test, crawl: false}"])
    crawl()
    assert {(row["fake_probability"], "fake" in row["reason"]) for row in rows(workspace)} == {(None, True)}
    assert not web.urls_asked("http://uncrawled.test")


def test_one_site_can_be_crawled_alone_into_a_safe_spreadsheet(web, workspace):
    article = publish(web, "one.test", 1)[0]
    article.title = "=1+1 says the council"
    site_pages.publish(web, "http://one.test", [article])
    write_list(watch=["one.test", "two.test"])
    crawl("-a", "site=WWW.One.test", "-O", "new.csv")
    with (workspace.folder / "new.csv").open() as file:
        assert [row["title"] for row in csv.DictReader(file)] == ["'=1+1 says the council"]
    assert not web.urls_asked("http://two.test")
    assert "'three.test' is not on the list" in crawl("-a", "site=three.test", exit_code=1)


def test_an_export_that_cannot_be_written_is_refused_before_anything_is_fetched(web):
    write_list(watch=["a.test"])
    assert "Cannot write" in crawl("-O", "blacklist.yaml/new.jsonl", exit_code=1)
    assert not web.asked


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has a device that is always full")
@pytest.mark.parametrize("count", [1, 20])
def test_an_export_to_a_full_disk_fails_the_run(count, web, workspace):
    publish(web, "a.test", count)
    write_list(watch=["a.test"])
    assert "Cannot write /dev/full: No space left" in crawl("-O", "/dev/full:jsonl", exit_code=1)
    assert len(rows(workspace)) == count


def test_a_signal_during_training_loses_no_row_of_the_export(web, folder):
    publish(web, "a.test", 20)
    write_list(watch=["a.test"])
    with (folder / "no_delay.py").open("a") as settings:
        settings.write(
            "import signal, crawler.spiders.job as job\n"
            "job.retrain_if_due = lambda *_: signal.raise_signal(signal.SIGTERM)\n"
        )
    assert "Training was stopped" in crawl("-O", "new.json")
    assert len(json.loads((folder / "new.json").read_text())) == 20


@pytest.mark.usefixtures("each_database")
def test_an_edit_during_a_crawl_holds_for_the_articles_that_come_after(web, workspace):
    articles = [replace(a, path=f"/sponsored{a.path}") for a in make_articles("paper.test", "fake", 6)]
    site_pages.publish(web, "http://paper.test", articles)
    store_without_waiting()
    edited, url = Event(), f"http://paper.test{articles[0].path}"
    web.answers[url] = lambda _, page=web.answers[url]: edited.wait(60) and page
    write_list(reputable=["paper.test"])
    with subprocess.Popen(CRAWL, stderr=subprocess.DEVNULL):
        wait_for(lambda: rows(workspace))
        newssift.add_sites("paper.test/sponsored", only=True, workspace=workspace)
        edited.set()
    assert [(row["site"], row["decision"]) for row in rows(workspace)] == [
        ("paper.test/sponsored", "drop")
    ] * 6


def test_news_that_a_run_has_no_time_for_is_reported(web, workspace, cli):
    publish(web, "a.test", 1)
    write_list(watch=["http://a.test"])
    crawl()
    news = [replace(a, published_at=datetime.now(UTC)) for a in make_articles("a.test", "fake", 40)[1:]]
    site_pages.publish(web, "http://a.test", make_articles("a.test", "reputable", 1) + news)
    with workspace.list_path.open("a") as file:
        file.write("settings: {run_minutes: 0.08}")
    said = crawl("-s", "DOWNLOAD_DELAY=0.3")
    left, status = 40 - len(rows(workspace)), cli("status").output
    assert f"Not stored: {left} waiting" in said and f"{left} new articles had to wait" in status


def test_a_bad_list_is_refused_before_anything_is_fetched(web):
    write_list(fake=["a.test"], reputable=["a.test"])
    assert "blacklist.yaml, line 4: a.test is under both" in crawl(exit_code=1)
    assert not web.asked


def test_reaching_no_site_fails_the_run_and_backs_off_none(web, cli):
    web.otherwise = lambda _: Answer(status=503)
    write_list(watch=["down.test"])
    assert "No site could be reached" in crawl(exit_code=1)
    assert "down.test: dead or down: HTTP 503" in cli("status").output
    assert [run["outcome"] for run in newssift.status().runs] == ["no site reached"]


def test_a_full_disk_fails_the_run_and_loses_nothing(web, workspace):
    publish(web, "big.test", 150)
    write_list(watch=["big.test"])
    workspace.db.close()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    done = subprocess.run(CRAWL, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert (
        done.returncode == 1 and "Cannot use the database" in done.stderr and "Traceback" not in done.stderr
    )
    crawl()
    assert len(rows(workspace)) == 150


def test_a_second_crawl_says_so_and_leaves(web, workspace):
    with workspace.db.lock("crawl"):
        write_list(watch=["a.test"])
        (workspace.folder / "new.jsonl").write_text("the first crawl's")
        assert "Another crawl is running" in crawl("-O", "new.jsonl")
    assert (workspace.folder / "new.jsonl").read_text() == "the first crawl's"
    assert not web.asked


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_stopped_crawl_leaves_no_worker_and_the_next_carries_on(stop, web, workspace):
    articles = publish(web, "a.test", 100)
    write_list(watch=["a.test"])
    web.latency = 0.1
    with subprocess.Popen(CRAWL, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: rows(workspace))
        workers = psutil.Process(process.pid).children()
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=30)[1]

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert workers and wait_for(lambda: all(map(has_ended, workers))) and len(rows(workspace)) < 100
    web.latency = 0
    crawl()
    assert sorted(row["text"] for row in rows(workspace)) == sorted(article.text for article in articles)


def test_a_second_interrupt_blames_no_page_and_the_export_is_whole(web, workspace):
    articles = publish(web, "a.test", 10)
    store_without_waiting()
    released = Event()
    for article in articles[:5]:
        web.answers[f"http://a.test{article.path}"] = lambda _: released.wait(60) and Answer()
    write_list(watch=["http://a.test"])
    with subprocess.Popen(
        [*CRAWL, "-O", "new.jsonl", "-L", "INFO"], stderr=subprocess.PIPE, text=True
    ) as process:
        wait_for(lambda: len(rows(workspace)) == 5)
        process.send_signal(signal.SIGINT)
        next(line for line in process.stderr if "Closing spider" in line)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    released.set()
    assert process.returncode == 0 and "5 new, 0 flagged, 0 rejected, 0 failed" in said
    assert len((workspace.folder / "new.jsonl").read_text().splitlines()) == 5


@pytest.mark.crawl
def test_a_malformed_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://me:secret@127.0.0.1:port")
    said = crawl(exit_code=1)
    assert "https_proxy is not an HTTP proxy's address" in said and "secret" not in said


def test_slow_sites_neither_hold_up_the_rest_nor_outlast_the_budget(web, workspace):
    publish(web, "quick.test", 10)
    publish(web, "patient.test", 10)
    web.serve("http://patient.test/robots.txt", "User-agent: *\nCrawl-delay: 3600")
    released = Event()
    web.answers["http://hanging.test/robots.txt"] = lambda _: released.wait(60) and Answer()
    write_list(watch=["http://hanging.test", "patient.test", "quick.test"])
    with workspace.list_path.open("a") as file:
        file.write("settings: {run_minutes: 0.15}")
    said = crawl()
    released.set()
    assert (
        "no time for everything" in said and [row["site"] for row in rows(workspace)] == ["quick.test"] * 10
    )


def test_init_makes_a_workspace_and_overwrites_nothing(cli, folder):
    assert cli("init", "new").exit_code == 0
    assert len(newssift.Workspace(folder / "new").site_list.sites) >= 50
    (folder / "new/blacklist.yaml").write_text("watch: [mine.test]")
    assert "already" in cli("init", "new").output
    assert list(newssift.Workspace(folder / "new").site_list.sites) == ["mine.test"]


@pytest.mark.crawl
def test_the_demo_shows_scored_articles_and_leaves_the_user_s_corpus_alone(cli, folder, monkeypatch):
    monkeypatch.setenv("NEWSSIFT_DATABASE_URL", "sqlite:///mine.db")
    output = cli("demo", "--keep", "demo").output
    assert "loud-bulletin.test" in output and "made up" in output and not (folder / "mine.db").exists()
    demo = newssift.Workspace("demo", folder / "demo/corpus.db")
    assert sum(row["fake_probability"] is not None for row in rows(demo)) == 341
    assert "echo-news.test: The same story is on listed fake sites" in output
