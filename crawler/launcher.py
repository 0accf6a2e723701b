"""Runs a spider in a child process, since Scrapy's reactor cannot restart."""

import json
import os
import subprocess
import sys
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from threading import TIMEOUT_MAX, Thread, Timer
from time import monotonic
from typing import Any

from corpus.blacklist.sites import Site
from corpus.crawl_state.links import article_at
from corpus.db.connection import URL_VARIABLE
from corpus.errors import NewssiftError
from corpus.rejections import Rejection
from corpus.utils.progress import Progress
from corpus.utils.urls import clean_url
from corpus.workspace import Workspace

DONE = "The job is done."


@dataclass(frozen=True)
class Fetched:
    url: str  # as it was asked for
    final_url: str  # as far as its redirects led
    article_id: int | None = None
    rejection: Rejection | None = None


@dataclass(frozen=True)
class Probe:
    site: str
    articles_found: int
    problem: str | None
    cause: str | None
    advice: str | None


def fetch_pages(
    workspace: Workspace, urls: Sequence[str], progress: Progress | None = None, seconds: float | None = None
) -> list[Fetched]:
    """Fetch, score and store those of the URLs that are not stored yet.

    One that is not done within `seconds` has neither an article nor a rejection.
    """
    cleaned = {url: clean for url in urls if (clean := clean_url(url))}
    with workspace.db.read() as connection:
        known = {url: article_at(connection, url) for url in cleaned.values()}
    new = [url for url, article in known.items() if not article]
    results = run_jobs(workspace, "check", new, progress, seconds)

    def fetched(url: str) -> Fetched:
        if url not in cleaned:
            return Fetched(url, url, rejection=Rejection.NOT_HTML)
        if article := known[cleaned[url]]:
            return Fetched(url, cleaned[url], article.id)
        result = results.get(cleaned[url], {"final_url": cleaned[url]})
        rejection = Rejection(result["rejection"]) if "rejection" in result else None
        return Fetched(url, result["final_url"], result.get("article_id"), rejection)

    return [fetched(url) for url in urls]


def fetch_feed(workspace: Workspace, url: str) -> bytes | None:
    """The feed at a clean URL, or None if it gives none."""
    result = run_jobs(workspace, "feed", [url], None)[url]
    return b64decode(result["body"]) if result else None


def probe_sites(workspace: Workspace, sites: Sequence[Site], progress: Progress | None = None) -> list[Probe]:
    """Look for each listed site's articles, without fetching any."""
    results = run_jobs(workspace, "probe", [site.name for site in sites], progress)
    return [Probe(site.name, **results[site.name]) for site in sites]


def sample_sites(
    workspace: Workspace, addresses: Sequence[str], progress: Progress | None = None
) -> dict[str, str | None]:
    """Store some recent articles of each site, all sites at once. Gives what stood in the way, by address."""
    results = run_jobs(workspace, "sample", list(addresses), progress)
    return {address: result["obstacle"] for address, result in results.items()}


def start_spider(
    workspace: Workspace,
    name: str,
    *options: str,
    environment: Mapping[str, str] = os.environ,
    **streams: Any,
) -> subprocess.Popen[str]:
    """Start `scrapy crawl NAME` on the workspace's corpus, with its Scrapy settings if it has any."""
    environment = dict(environment) | {URL_VARIABLE: workspace.db.url.render_as_string(hide_password=False)}
    if not (workspace.folder / "scrapy.cfg").exists():
        environment.setdefault("SCRAPY_SETTINGS_MODULE", "crawler.settings")
    command = [sys.executable, "-P", "-m", "scrapy", "crawl", name, *options]
    return subprocess.Popen(command, cwd=workspace.folder, env=environment, text=True, **streams)


def run_jobs(
    workspace: Workspace,
    spider: str,
    jobs: list[str],
    progress: Progress | None,
    seconds: float | None = None,
) -> dict[str, Any]:
    results: dict[str, Any] = {}
    if not jobs:
        return results
    started = monotonic()
    with TemporaryFile("w+") as given, TemporaryFile("w+", errors="replace") as log:
        json.dump(jobs, given)
        given.seek(0)
        with start_spider(workspace, spider, stdin=given, stdout=subprocess.PIPE, stderr=log) as child:
            timer = Timer(seconds or TIMEOUT_MAX, child.kill)  # dying at any point is safe
            timer.daemon = True
            timer.start()
            try:
                for line in child.stdout or ():
                    results.update([json.loads(line)])
                    if progress:
                        progress(len(results), len(jobs))
            except BaseException:
                child.kill()
                raise
            finally:
                timer.cancel()
        if len(results) < len(jobs) and not (seconds and monotonic() - started >= seconds):
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2]
            raise NewssiftError(f"Fetching stopped early. {last_words}")
    return results


def end_with_worker() -> None:
    """The worker holds our standard input open, so it ends when the worker does, however that happens."""

    def watch() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        os._exit(1)  # dying at any point is safe, and another worker may already be on its way

    Thread(target=watch, daemon=True).start()


def report_done() -> None:
    """An exit code cannot say this: Scrapy exits 0 when a signal cuts it short."""
    print(DONE, flush=True)
