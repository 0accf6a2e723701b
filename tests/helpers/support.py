"""Helpers that many tests share."""

import subprocess
import sys
import time
from pathlib import Path

from corpus.articles.fingerprints import fingerprint
from corpus.articles.search import Filters, stream
from corpus.articles.store import store_all
from corpus.records import Article, IncomingArticle
from newssift.demo.articles import make_articles

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
CRAWL = [BIN / "scrapy", "crawl", "news"]
TRAINING_SITES = {
    "fake": [f"fake{n}.test" for n in range(4)],
    "reputable": [f"paper{n}.test" for n in range(4)],
}


def list_text(**sections):
    return "".join(
        f"{name}:\n" + "".join(f"  - {e}\n" for e in entries) for name, entries in sections.items()
    )


TRAINING_LIST = list_text(**TRAINING_SITES)


def write_list(**sections):
    Path("blacklist.yaml").write_text(list_text(**sections))


def made_up(site, style="reputable", count=1, first=0):
    """Made-up articles as records."""
    return [
        Article(a.title, a.text, f"http://{site}{a.path}", site, language="en", published_at=a.published_at)
        for a in make_articles(site, style, count, first)
    ]


def add(workspace, articles, origin="crawl", **incoming):
    """Store articles, and return their ids."""
    with workspace.db.write() as connection:
        batch = [IncomingArticle(a, fingerprint(a.text), origin, **incoming) for a in articles]
        return [stored.article_id for stored in store_all(connection, batch)]


def add_training_articles(workspace, per_site=30):
    for label, sites in TRAINING_SITES.items():
        for site in sites:
            add(workspace, made_up(site, label, per_site))


def rows(workspace, **filters):
    """Rows of `scored_articles`, in the order stored."""
    with workspace.db.read() as connection:
        return list(stream(connection, Filters(**filters)))


def crawl(*options, exit_code=0):
    """Run the real `scrapy crawl news` in the current folder, and return all that it printed."""
    done = subprocess.run([*CRAWL, *options], capture_output=True, text=True, timeout=120)
    said = done.stdout + done.stderr
    assert done.returncode == exit_code and "Traceback" not in said, said
    return said


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result
