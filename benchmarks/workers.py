"""How a round speeds up with workers, and what an article costs them. It starts its own PostgreSQL.

    python benchmarks/workers.py speed-up
    python benchmarks/workers.py costs LABELLED.jsonl[.gz] PAGES_FOLDER...

`speed-up` is a scale model, so that one small machine can play several. Each reply takes a second, the
delay between a site's requests is the default second, and a crawl may have 4 requests in flight instead
of 128. So 128 sites fill the crawls as 4,096 would, and they wait for the network instead of the CPU.

`costs` takes real articles, and folders of news pages as .html or .html.gz files.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from crawl_speed import serve
from https_sites import HttpsSites
from measuring import PROGRAMS, read_labelled, read_pages, run
from psycopg import Cursor

import newssift
from classifier.versions.active import load_scorer
from classifier.versions.retrain import retrain
from corpus.articles.fingerprints import fingerprint
from corpus.articles.store import article_count, store_all
from corpus.db.connection import URL_VARIABLE
from corpus.records import Article, IncomingArticle
from corpus.workspace import Workspace
from newssift.cluster.rounds import queue_round, wait_for_round
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.demo.site_server import SiteServer

sys.path.append(str(Path(__file__).parents[1] / "tests/helpers"))
from throwaway_postgres import Postgres

SITES = 128
BATCH = 10  # articles in a transaction: a quarter of a second's worth, as a busy crawl writes them


@contextmanager
def new_workspace(postgres: Postgres, origins: list[str]) -> Iterator[Workspace]:
    os.environ[URL_VARIABLE] = postgres.new_database()
    with TemporaryDirectory() as folder:
        Path(folder, "blacklist.yaml").write_text(f"watch: {origins}")
        newssift.init(folder)
        yield Workspace(folder)


def publish_sites(web: SiteServer) -> list[str]:
    origins = [f"https://paper{n}.test" for n in range(SITES)]
    for origin in origins:
        publish(web, origin, make_articles(origin, "reputable", 2))
    return origins


def time_round(workspace: Workspace, web: SiteServer, workers: int) -> tuple[float, int]:
    """Seconds from queueing until the round has ended, and the articles that it stored."""
    (workspace.folder / "scrapy.cfg").write_text("[settings]\ndefault = scaled\n")
    (workspace.folder / "scaled.py").write_text("from crawler.settings import *\nCONCURRENT_REQUESTS = 4\n")
    with ExitStack() as stack:
        for _ in range(workers):
            command, env = [PROGRAMS / "newssift", "worker"], web.environment()
            worker = subprocess.Popen(command, cwd=workspace.folder, env=env, stderr=subprocess.PIPE)
            stack.enter_context(worker)
            stack.callback(worker.terminate)
            assert worker.stderr and b"Taking jobs" in worker.stderr.readline()
        started = time.monotonic()
        result = wait_for_round(queue_round(workers, workspace=workspace).number, workspace=workspace)
        assert not result.failures, result.failures
        return time.monotonic() - started, result.totals.stored


def speed_up(postgres: Postgres, web: SiteServer) -> None:
    origins, web.latency, alone = publish_sites(web), 1.0, 0.0
    for workers in (1, 2, 4):
        with new_workspace(postgres, origins) as workspace:
            seconds, stored = time_round(workspace, web, workers)
        alone = alone or seconds
        print(f"{workers} workers: {stored} articles in {seconds:.0f} s, {alone / seconds:.2f} times as fast")


def crawl_cpu(workspace: Workspace, web: SiteServer) -> float:
    """CPU seconds of a worker's job, with its extraction processes and without the database server."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    options = ["-a", "shard=1/1", "-s", "DOWNLOAD_DELAY=0"]
    run("scrapy", "crawl", "news", *options, cwd=workspace.folder, env=web.environment())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def stored_bytes(workspace: Workspace) -> int:
    """Tables and indexes, once their pending entries are merged."""
    with workspace.db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")
        return connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar_one()


def storing_costs(workspace: Workspace, labelled: Path, scorer_from: Workspace) -> None:
    scorer, incoming_articles = load_scorer(scorer_from.db), []
    assert scorer
    for number, row in enumerate(read_labelled(labelled)):
        url = row.get("url") or f"http://{row['site']}/news/{number}"
        article = Article(row["title"], row["text"], url, row["site"], language="en")
        incoming = IncomingArticle(
            article, fingerprint(article.text), "crawl", requested_url=url, final_url=url
        )
        incoming.score = scorer.score([article])[0]
        incoming_articles.append(incoming)
    empty, statements, times = stored_bytes(workspace), [], []
    for name in ("execute", "executemany"):  # at the driver, since some statements pass SQLAlchemy by
        send = getattr(Cursor, name)
        setattr(
            Cursor, name, lambda *args, send=send, **options: statements.append(1) or send(*args, **options)
        )
    for first in range(0, len(incoming_articles), BATCH):
        with workspace.db.write() as connection:
            started = time.perf_counter()
            store_all(connection, incoming_articles[first : first + BATCH])
        times.append(time.perf_counter() - started)
    with workspace.db.read() as connection:
        count = article_count(connection)
    length = sum(len(incoming.article.text) for incoming in incoming_articles) / len(incoming_articles)
    print(f"Stored {count} articles of {length:.0f} characters on average. For each:")
    print(f"  {1000 * sum(times) / len(incoming_articles):.1f} ms under the write lock")
    print(f"  {len(statements) / len(incoming_articles):.1f} statements")
    print(f"  {(stored_bytes(workspace) - empty) / count / 1000:.1f} kB in the database")


def costs(postgres: Postgres, web: SiteServer, labelled: Path, pages: list[bytes]) -> None:
    with new_workspace(postgres, serve(web, pages * 3)) as trained:
        newssift.import_files(labelled, workspace=trained)
        retrain(trained)
        cpu = crawl_cpu(trained, web)
        size = sum(map(len, pages)) / len(pages) / 1000
        print(
            f"{1000 * cpu / len(pages) / 3:.0f} ms of CPU for each of {3 * len(pages)} pages of {size:.0f} kB"
        )
        with new_workspace(postgres, []) as workspace:
            storing_costs(workspace, labelled, trained)
    with new_workspace(postgres, publish_sites(web)) as workspace:
        crawl_cpu(workspace, web)
        web.asked.clear()
        cpu = crawl_cpu(workspace, web)
        print(f"An idle site: {len(web.asked) / SITES:.1f} requests, {1000 * cpu / SITES:.0f} ms of CPU")


if __name__ == "__main__":
    if sys.argv[1:] != ["speed-up"] and (sys.argv[1:2] != ["costs"] or len(sys.argv) < 4):
        sys.exit(__doc__)
    with Postgres(durable=True) as server, HttpsSites() as site_server:
        if sys.argv[1] == "costs":
            costs(server, site_server, Path(sys.argv[2]), read_pages(sys.argv[3:]))
        else:
            speed_up(server, site_server)
