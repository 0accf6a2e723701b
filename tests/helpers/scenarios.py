"""Lets many tests share a few real crawls. Each has its own site, and `yield`s to wait for a crawl."""

import json
import os
import re
import subprocess
from contextlib import chdir
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from click.testing import CliRunner
from sqlalchemy import select, update
from support import CRAWL, list_text, rows

from corpus.crawl_state.health import load_health
from corpus.crawl_state.shortfall import shortfall_by_site
from corpus.crawl_state.tables import sources
from corpus.db.connection import URL_VARIABLE
from corpus.db.views import rejections
from corpus.utils.dates import now
from corpus.workspace import Workspace
from newssift.cli import main
from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import SiteServer


def skip_pauses():
    """Crawls in the current folder do not slow down after errors."""
    with Path("no_delay.py").open("a") as settings:
        settings.write("from crawler.download import throttle\nthrottle.LONGEST_PAUSE_SECONDS = 0\n")


def store_without_waiting():
    """Crawls in the current folder do not hold a new site's articles back while one of its pages hangs."""
    with Path("no_delay.py").open("a") as settings:
        settings.write("from crawler.runs import articles\narticles.PATIENCE_SECONDS = 0.2\n")


def sitemap_index(*children):
    items = "".join(
        f"<sitemap><loc>{url}</loc>{f'<lastmod>{date}</lastmod>' if date else ''}</sitemap>"
        for url, date in children
    )
    return f'<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</sitemapindex>'


def aged(articles, days):
    return [
        replace(article, published_at=article.published_at - timedelta(days=days)) for article in articles
    ]


class MadeUpSite:
    def __init__(self, name, web, workspace):
        self.name, self.origin, self.web, self.workspace = name, f"http://{name}", web, workspace
        self.articles = make_articles(name, "reputable", 4)
        self.entries = [self.origin]

    def publish(self, found_by="feed", count=None):
        self.articles = make_articles(self.name, "reputable", count) if count else self.articles
        site_pages.publish(self.web, self.origin, self.articles, found_by)

    def serve(self, path, body="", **options):
        self.web.serve(self.origin + path, body, **options)

    def answer(self, path, function):
        self.web.answers[self.origin + path] = function

    def asked(self, prefix="/"):
        return [asked for asked in self.web.asked if asked.url.startswith(self.origin + prefix)]

    def paths_asked(self):
        """Since this was last called."""
        paths = [asked.url.removeprefix(self.origin) for asked in self.asked()]
        self.web.asked[:] = [asked for asked in self.web.asked if not asked.url.startswith(self.origin + "/")]
        return paths

    @property
    def rows(self):
        return rows(self.workspace, site=self.name)

    def holds(self, articles):
        return sorted(row["text"] for row in self.rows) == sorted(article.text for article in articles)

    @property
    def rejections(self):
        with self.workspace.db.read() as connection:
            return connection.execute(select(rejections).where(rejections.c.site == self.name)).all()

    @property
    def reasons(self):
        return sorted(rejection.reason for rejection in self.rejections)

    @property
    def health(self):
        with self.workspace.db.read() as connection:
            return load_health(connection)[self.name]

    @property
    def lacking(self):
        """The counts that `status` gives of its articles that are not stored."""
        with self.workspace.db.read() as connection:
            (row,) = [row for row in shortfall_by_site(connection) if row["site"] == self.name] or [{}]
        return {kind: count for kind, count in row.items() if count and kind != "site"}

    def age_sources(self, age):
        """As if its sources had been read that long ago."""
        with self.workspace.db.write() as connection:
            connection.execute(update(sources).filter_by(site=self.name).values(read_at=now() - age))

    def follow_advice(self, option, URL=""):
        """Run the command with this option that `status` advises, on a list of this site's entries."""
        (command,) = re.findall(rf"`newssift ([^`]*{option}[^`]*)`", self.health.advice)
        with TemporaryDirectory() as folder, chdir(folder):
            Path("blacklist.yaml").write_text(list_text(watch=self.entries))
            assert CliRunner().invoke(main, command.replace("URL", URL)).exit_code == 0
            self.entries = [*map(json.dumps, yaml.safe_load(Path("blacklist.yaml").read_text())["watch"])]


class Scenarios:
    def __init__(self, settings=""):
        self.settings, self.functions, self.faults = settings, [], None

    def __call__(self, function):
        self.functions.append(function)

        @pytest.mark.crawl
        def test(tmp_path):
            if self.faults is None:
                self.faults = self._play(tmp_path)
            if fault := self.faults.get(function):
                raise fault

        return test

    def _play(self, folder):
        faults = {}
        with SiteServer() as web:
            workspace = Workspace(folder)
            names = {f: f"{f.__name__[5:65].strip('_').replace('_', '-')}.test" for f in self.functions}
            sites = {function: MadeUpSite(name, web, workspace) for function, name in names.items()}
            playing = {function: function(site) for function, site in sites.items()}
            while True:
                for function, steps in list(playing.items()):
                    try:
                        next(steps)
                    except (Exception, pytest.fail.Exception) as end:
                        faults[function] = None if isinstance(end, StopIteration) else end
                        del playing[function]
                if not playing:
                    return faults
                self._crawl(folder, web, [entry for function in playing for entry in sites[function].entries])

    def _crawl(self, folder: Path, web, entries):
        # One sound site, so that the run as a whole does not fail.
        site_pages.publish(web, "http://sound.test", make_articles("sound.test", "reputable", 1))
        (folder / "blacklist.yaml").write_text(
            list_text(watch=[*entries, "http://sound.test"]) + self.settings
        )
        assert URL_VARIABLE not in os.environ
        done = subprocess.run(
            CRAWL, cwd=folder, env=web.environment(), capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
