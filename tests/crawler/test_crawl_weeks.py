"""Weeks of scheduled crawls, on a clock that libfaketime moves."""

import os
import subprocess
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pytest
from scenarios import skip_pauses
from sqlalchemy import delete, select
from support import BIN, CRAWL, rows, write_list

import newssift
from corpus.crawl_state.tables import links
from corpus.db import schema
from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer

START = datetime.now(UTC).replace(microsecond=0)
FEED_LENGTH = 8
ARTICLE_FAULTS = [
    Answer(status=404),
    Answer("<b>Parse error</b>: syntax error in <b>single.php</b>"),
    Answer(site_pages.html_page("Huoltokatko", "<h1>Huoltokatko</h1><p>Palaamme pian takaisin.</p>")),
    Answer(status=302, headers={"Location": "http://staging.agency.test/"}),
]
SITE_FAULTS = [Answer(status=503), Answer(status=403), *ARTICLE_FAULTS]
PORTAL = Answer(status=302, headers={"Location": "http://wifi.test/"})


@pytest.fixture
def run_at(web):
    """Runs a command some hours from now."""
    if not (library := next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("libfaketime is not installed")

    skip_pauses()

    def run(hours, command=CRAWL, exit_code=0):
        clock = {"LD_PRELOAD": str(library), "FAKETIME": f"+{hours}h", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        done = subprocess.run(command, env=os.environ | clock, capture_output=True, text=True, timeout=120)
        assert done.returncode == exit_code and "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return run


class Paper:
    """A site with a short feed, which may list all its articles elsewhere too."""

    def __init__(self, web, name, archive):
        self.web, self.name, self.origin, self.archive, self.articles = (
            web,
            name,
            f"http://{name}",
            archive,
            [],
        )

    def write(self, count, since, until):
        for n, article in enumerate(make_articles(self.name, "fake", count, len(self.articles)), 1):
            article.published_at = START + timedelta(hours=since + (until - since) * n / (count + 1))
            article.path = "/sponsored" * (len(self.articles) % 5 == 4) + article.path
            self.articles.append(article)

    def serve(self):
        site_pages.publish(self.web, self.origin, self.articles)
        self.web.serve(f"{self.origin}/news.rss", site_pages.feed(self.origin, self.articles[-FEED_LENGTH:]))
        if self.archive == "sitemap":
            self.web.serve(f"{self.origin}/sitemap.xml", site_pages.sitemap(self.origin, self.articles))
        elif self.archive == "section":
            front = self.web.answers[f"{self.origin}/"]
            front.body = front.body.replace("<footer>", '<a href="/latest/">Latest</a><footer>')
            self.web.serve(f"{self.origin}/latest/", site_pages.front_page(self.articles))

    def fail(self, answer, paths=None):
        for url in self.web.answers:
            if url.startswith(f"{self.origin}/") and (
                paths is None or url.removeprefix(self.origin) in paths
            ):
                self.web.answers[url] = answer


@pytest.mark.parametrize("seed", [int(seed) for seed in os.environ.get("WEEKS_SEEDS", "6").split()])
def test_every_article_is_stored_once_or_accounted_for(seed, web, workspace, run_at):
    random = Random(seed)
    papers = [
        Paper(web, f"paper{n}.test", archive) for n, archive in enumerate(["sitemap", "section", None] * 2)
    ]
    sections = {paper.name: "watch" for paper in papers}
    write_list(watch=[paper.origin for paper in papers])
    hour = 0
    for paper in papers:
        paper.write(4, -5, 0)
        paper.serve()
    run_at(hour)
    for _ in range(10):
        before, hour = hour, hour + random.choice([1, 1, 3, 48, 72, 96])
        for paper in papers:
            count = random.choice([0, 1, 3, 6, 20])
            paper.write(count, before, hour)
            paper.serve()
            if (luck := random.random()) < 0.15 and paper is not papers[0]:
                paper.fail(random.choice(SITE_FAULTS))
            elif luck < 0.4:
                paper.fail(
                    random.choice(ARTICLE_FAULTS), [article.path for article in paper.articles[-count:]]
                )
        if random.random() < 0.3:
            name = random.choice(papers).name + random.choice(["", "/sponsored"])
            sections[name] = random.choice(["fake", "watch"])
            newssift.add_sites(f"http://{name}", sections[name], only="/" in name, move=True)
        if is_offline := random.random() < 0.15:
            for paper in papers:
                paper.fail(PORTAL)
        run_at(hour, exit_code=int(is_offline))
    for paper in papers:
        paper.serve()
    for calm in (9, 35):
        run_at(hour + calm)

    stored, status = rows(workspace), newssift.status()
    assert {site["problem"] for site in status.sites_needing_attention} <= {"gaps", "silent"}
    for paper in papers:
        own = [row for row in stored if row["url"].startswith(paper.origin)]
        published = {paper.origin + article.path: article.text for article in paper.articles}
        assert max(Counter(row["url"] for row in own).values()) == 1
        assert {(row["url"], row["text"]) for row in own} <= published.items()
        for row in own:
            part = f"{paper.name}/sponsored"
            site = part if part in sections and "/sponsored/" in row["url"] else paper.name
            assert (row["site"], row["site_label"] or "watch") == (site, sections[site])
        lacking = sum(
            (
                Counter(row | {"site": 0})
                for row in status.articles_lacking
                if row["site"].startswith(paper.name)
            ),
            Counter(),
        )
        unstored = len(published) - len(own)
        assert set(lacking) <= {"missed"}
        assert not unstored or (lacking and not paper.archive), paper.name
        assert not (lacking and paper.archive == "sitemap"), paper.name


def test_a_longer_backlog_brings_in_what_was_passed_over(web, workspace, run_at):
    articles = make_articles("paper.test", "fake", 150)
    for n, article in enumerate(articles):
        article.published_at = START - timedelta(days=n / 2 if n < 110 else 100 + n)
    site_pages.publish(web, "http://paper.test", articles, "sitemap")
    index = ""
    for n in range(0, 150, 30):
        web.serve(
            url := f"http://paper.test/{n}.xml", site_pages.sitemap("http://paper.test", articles[n : n + 30])
        )
        index += (
            f"<sitemap><loc>{url}</loc><lastmod>{articles[n].published_at.isoformat()}</lastmod></sitemap>"
        )
    web.serve("http://paper.test/news-map.xml", f"<sitemapindex>{index}</sitemapindex>")
    write_list(watch=["http://paper.test"])
    run_at(0)
    assert len(rows(workspace)) == 110
    with workspace.list_path.open("a") as file:
        file.write("settings: {backlog_days: 400}")
    run_at(1)
    assert len(rows(workspace)) == 150


def test_a_sold_domain_stays_parked_through_other_errors_until_its_user_accepts_it(web, workspace, run_at):
    paper, steady = Paper(web, "sold.test", None), Paper(web, "steady.test", None)
    write_list(watch=[paper.origin, steady.origin])
    for each in (paper, steady):
        each.write(4, -5, 0)
        each.serve()
    run_at(0)
    for hour, status in ((1, 502), (1000, 403)):
        paper.fail(Answer(status=status))
        run_at(hour)
    paper.articles = [
        replace(a, published_at=START + timedelta(hours=1190)) for a in make_articles("casino", "fake", 3, 9)
    ]
    paper.serve()
    assert "sold.test: parked or sold" in run_at(1200) and len(rows(workspace, site="sold.test")) == 4
    assert "run `scrapy crawl news -a site=sold.test` once" in run_at(1200, [BIN / "newssift", "status"])
    run_at(1201, [*CRAWL, "-a", "site=sold.test"])
    assert len(rows(workspace, site="sold.test")) == 7


@pytest.mark.usefixtures("each_database")
def test_links_without_an_article_go_once_no_source_lists_them(web, workspace, run_at):
    paper = Paper(web, "paper.test", None)
    paper.write(4, -5, 0)
    kept, forgotten, unlisted, listed = paper.articles
    site_pages.publish(web, paper.origin, paper.articles, "links")
    paper.fail(Answer(status=404), [unlisted.path, listed.path])
    write_list(watch=[paper.origin])
    run_at(0)
    run_at(200)
    web.serve(f"{paper.origin}/", site_pages.front_page([kept, listed]))
    with workspace.db.write() as connection:
        connection.execute(delete(schema.articles).filter_by(url=paper.origin + forgotten.path))
    run_at(24 * 380)
    with workspace.db.read() as connection:
        assert set(connection.scalars(select(links.c.url))) == {paper.origin + a.path for a in (kept, listed)}
