"""Real workers, real crawls and a real PostgreSQL server."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from threading import Event

import psutil
import psycopg
import pytest
from procrastinate.schema import SchemaManager
from sqlalchemy import text
from support import BIN, TRAINING_SITES, add_training_articles, crawl, list_text, rows, wait_for, write_list
from throwaway_postgres import PASSWORD, Postgres

from corpus.blacklist.sync import stored_list_text
from corpus.db.connection import URL_VARIABLE
from corpus.workspace import Workspace
from newssift.cluster import rounds
from newssift.cluster.queue_tables import prepare_queue_tables
from newssift.cluster.recovery import RETRIES
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish

# Each crawl process signs its requests.
SIGNED = (
    "import os\nfrom crawler.settings import *\nDOWNLOAD_DELAY = 0\nUSER_AGENT = f'newssift/{os.getpid()}'\n"
)


@pytest.fixture
def shared(postgres, monkeypatch):
    """A workspace on PostgreSQL with one site."""
    monkeypatch.setenv(URL_VARIABLE, postgres.new_database())
    write_list(watch=["http://paper.test"])
    workspace = Workspace()
    yield workspace
    workspace.db.close()


@contextmanager
def running_worker(folder):
    """A worker in a folder of its own, below the test's list and beside a stale one."""
    folder.mkdir()
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = signed\n")
    (folder / "signed.py").write_text(SIGNED)
    (folder / "blacklist.yaml").write_text(list_text(fake=["http://stale.test"]))
    with (folder / "log").open("w") as log:
        worker = psutil.Popen([BIN / "newssift", "worker"], cwd=folder, stdout=log, stderr=log)
    worker.log = (folder / "log").read_text
    try:
        yield worker
    finally:
        if worker.poll() is None:
            worker.kill()
        worker.wait()
        print(worker.log())


def sql(workspace, statement):
    with workspace.db.write() as connection:
        result = connection.execute(text(statement))
        return result.all() if result.returns_rows else None


def test_a_queue_of_the_first_release_is_upgraded_once_and_keeps_its_jobs(shared, web, folder, cli):
    with psycopg.connect(os.environ[URL_VARIABLE], autocommit=True) as connection:
        for migration in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql")):
            if migration.name < "03.11":
                connection.execute(migration.read_text())
        connection.execute(
            "INSERT INTO procrastinate_jobs (queue_name, task_name, status, args) "
            """VALUES ('newssift', 'train', 'succeeded', '{"round": 7, "mark": [0, 0]}')"""
        )
    publish(web, "http://paper.test", make_articles("paper.test", "reputable", 2))
    with running_worker(folder / "machine"):
        assert "Queued round 8" in cli("queue", "--wait").output
    assert len(rows(shared)) == 2


def test_a_queue_that_is_up_to_date_opens_while_a_crawl_writes(shared):
    prepare_queue_tables(shared.db)
    with ThreadPoolExecutor() as threads, shared.db.write():
        opening = threads.submit(prepare_queue_tables, shared.db)
        assert opening.exception(timeout=30) is None


def hold(web, url):
    """Keeps a page from being served until the event is set."""
    gate, answer = Event(), web.answers[url]
    web.answers[url] = lambda asked: gate.wait(100) and answer
    return gate


def crawler_of(asked):
    return int(asked.headers["User-Agent"].split()[0].partition("/")[2])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def contents(workspace):
    columns = ("url", "site", "label", "title", "text", "published_at", "language", "model_id")
    return sorted(tuple(row[name] for name in columns) for row in rows(workspace))


def test_three_workers_store_what_one_crawl_does_despite_a_kill_and_a_restart(web, folder, monkeypatch):
    sites = {"fake": [f"http://fake{n}.test" for n in range(5)]}
    sites["reputable"] = [f"http://paper{n}.test" for n in range(5)]
    write_list(**sites)
    late_pages = []
    for label, origins in sites.items():
        for origin in origins:
            articles = make_articles(origin, label, 21)
            publish(web, origin, articles)
            late_pages.append(origin + articles[8].path)
    crawl()
    alone = contents(Workspace())
    assert len(alone) == 210
    web.asked.clear()
    gates = [hold(web, page) for page in late_pages]

    with Postgres() as server, ExitStack() as stack:
        monkeypatch.setenv(URL_VARIABLE, server.new_database())
        workers = [stack.enter_context(running_worker(folder / f"machine{n}")) for n in range(3)]
        queue = stack.enter_context(
            psutil.Popen(
                [BIN / "newssift", "queue", "--wait", "--shards=3"], stdout=subprocess.PIPE, text=True
            )
        )
        stack.callback(lambda: queue.poll() is None and queue.kill())
        workspace = Workspace()
        wait_for(lambda: set(late_pages) <= set(web.urls_asked()) and rows(workspace))

        victim, *survivors = workers
        processes = [p for worker in workers for p in (worker, *worker.children(recursive=True))]
        assert not any(PASSWORD in " ".join(process.cmdline()) for process in processes)
        orphans, cut_off = victim.children(recursive=True), [p for w in survivors for p in w.children()]
        assert orphans and len(cut_off) == 2
        victim.kill()
        wait_for(lambda: all(map(has_ended, orphans)))
        server.control("restart", "--mode=immediate")
        wait_for(lambda: all(map(has_ended, cut_off)))
        for gate in gates:
            gate.set()

        summary = queue.communicate(timeout=150)[0]
        assert queue.returncode == 0
        assert "Visited 10 sites. Articles: 210 new" in summary and "Model 1 (naive-bayes)" in summary
        assert contents(workspace) == alone
        assert stored_list_text(workspace.db) == list_text(**sites)
        logs = "".join(worker.log() for worker in workers)
        assert logs.count("training: started") == 1 and "lost its worker" in logs
        assert PASSWORD not in logs + summary and "Traceback" not in logs
        for worker in survivors:
            worker.terminate()
        assert [worker.wait(60) for worker in survivors] == [0, 0]

    assert not web.urls_asked("http://stale.test")
    for origin in sites["fake"] + sites["reputable"]:
        turns = [pid for pid, _ in groupby(crawler_of(a) for a in web.asked if a.url.startswith(origin))]
        assert len(turns) == len(set(turns)) > 1  # it changed hands, and never back


def test_a_stopped_crawl_is_done_again_and_a_stopped_worker_gives_its_job_back(shared, web, folder, cli):
    publish(web, "http://paper.test", make_articles("paper.test", "reputable", 200))
    web.latency = 0.5
    cli("queue")
    with running_worker(folder / "machine") as worker:
        first = crawler_of(wait_for(lambda: web.asked)[0])
        os.kill(first, signal.SIGTERM)  # Scrapy then exits 0
        wait_for(lambda: crawler_of(web.asked[-1]) != first)
        second = psutil.Process(crawler_of(web.asked[-1]))
        worker.terminate()
        assert worker.wait(60) == 0 and has_ended(second)
    assert sql(shared, "SELECT status::text, attempts FROM procrastinate_jobs") == [("todo", 2)]


def test_a_round_trains_although_a_shard_failed_and_the_next_scores_with_its_model(shared, web, folder, cli):
    publish(web, "http://paper.test", make_articles("paper.test", "fake", 5))
    listed = {
        label: [f"{{site: {s}, crawl: false}}" for s in sites] for label, sites in TRAINING_SITES.items()
    }
    write_list(watch=["http://paper.test"], **listed)
    shared.refresh()
    add_training_articles(shared)
    cli("queue")
    sql(shared, f"UPDATE procrastinate_jobs SET attempts = {RETRIES}")
    with ExitStack() as stack:
        with shared.db.lock("crawl of shard 1/1"):
            stack.enter_context(running_worker(folder / "machine"))
            failed = cli("queue", "--wait")
        assert failed.exit_code == 1 and "Round 1, shard 1/1 failed" in failed.output
        assert "Model 1 (naive-bayes) is active" in failed.output and not web.asked
        healthy = cli("queue", "--wait", "--quiet")
        assert (healthy.exit_code, healthy.output) == (0, "")
        assert {row["model_id"] for row in rows(shared, site="paper.test")} == {1}


def test_rounds_neither_overlap_nor_pile_up(shared, cli):
    with ThreadPoolExecutor(4) as pool:
        queued = list(pool.map(lambda _: rounds.queue_round(2), range(4)))
    assert sorted(each.is_new for each in queued) == [False, False, False, True]
    sql(shared, "UPDATE procrastinate_jobs SET status = 'succeeded'")  # but it has yet to train
    assert "Round 1 is unfinished" in cli("queue").output
    assert len(sql(shared, "SELECT id FROM procrastinate_jobs")) == 2


def test_queueing_prunes_the_jobs_of_old_rounds(shared, cli):
    cli("queue", "--shards=2")
    sql(shared, "UPDATE procrastinate_jobs SET status = 'failed', task_name = 'train' WHERE id = 2")
    sql(shared, "UPDATE procrastinate_jobs SET status = 'succeeded' WHERE id = 1")
    sql(shared, "UPDATE procrastinate_events SET at = at - interval '1 day'")
    assert "Queued round 2" in cli("queue").output
    assert sql(shared, "SELECT args->>'round' FROM procrastinate_jobs") == [("2",)]


def test_no_round_is_queued_beside_another_crawl(shared, cli):
    with shared.db.lock("crawl", shared=True):
        result = cli("queue")
    assert result.exit_code == 1 and "Another crawl is running" in result.output


def test_waiting_gives_up_without_workers(shared, cli, monkeypatch):
    monkeypatch.setattr(rounds, "OUTAGE_SECONDS", 0)
    result = cli("queue", "--wait")
    assert result.exit_code == 1 and "Round 1 stays queued" in result.output


@pytest.mark.parametrize(
    ("sites", "workers", "shards"), [(10_000, 4, 4), (20, 4, 1), (70, 8, 3), (1, 0, 1), (1000, 0, 4)]
)
def test_each_worker_gets_a_shard_if_the_list_is_long_enough(sites, workers, shards):
    assert rounds.shard_count(sites, workers) == shards


@pytest.mark.parametrize("command", ["worker", "queue"])
def test_sqlite_is_refused(cli, command):
    result = cli(command)
    assert result.exit_code == 1 and "Workers share a PostgreSQL database" in result.output


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['procrastinate'] = None; from newssift.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "worker"], capture_output=True, text=True)
    assert done.returncode == 1 and "newssift[workers]" in done.stderr and "Traceback" not in done.stderr
