"""Two crawls of 1,000 made-up sites over HTTPS: memory over 50,000 articles, then the time when idle.

    python benchmarks/long_crawls.py [WORKSPACE]

A workspace from `build_corpora.py` shows what a large corpus changes. The crawls add to it.
"""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from https_sites import HttpsSites
from measuring import run

import newssift
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.demo.site_server import Answer, SiteServer

SITES, ARTICLES_A_SITE = 1000, 50
# Real news pages average a quarter of a megabyte, most of it scripts.
PADDING = f"<script>{'var state = {};' * 16_000}</script></head>"


def measure(folder: Path, server: SiteServer) -> None:
    newssift.init(folder)
    sites = [f"long{n}.test" for n in range(SITES)]
    for n, site in enumerate(sites):
        articles = make_articles(site, "fake" if n % 2 else "reputable", ARTICLES_A_SITE)
        publish(server, f"https://{site}", articles, ("feed", "sitemap", "links")[n % 3])
        for url in (f"https://{site}{article.path}" for article in articles):
            page = server.answers[url].body
            server.answers[url] = lambda _, page=page: Answer(page.replace("</head>", PADDING))
    listed = {
        "fake": [f"https://{s}" for s in sites[1::2]],
        "reputable": [f"https://{s}" for s in sites[::2]],
    }
    for site in newssift.read_list(workspace=folder).sites.values():
        if site.label and site.name not in sites:  # their articles still train
            listed[site.label].append({"site": site.name, "crawl": False})
    (folder / "blacklist.yaml").write_text(json.dumps(listed))
    here = {"cwd": folder, "env": server.environment()}

    before = newssift.status(workspace=folder).articles
    cost = run("scrapy", "crawl", "news", "-s", "DOWNLOAD_DELAY=0", **here)
    tenth = len(cost.megabytes) // 10
    course = " ".join(f"{median(cost.megabytes[n * tenth :][:tenth]):.0f}" for n in range(10))
    stored = newssift.status(workspace=folder).articles - before
    print(f"{stored:,} articles and a retrain: {cost} at the peak. MB in each tenth of the run: {course}")

    server.latency = 0.1
    server.asked.clear()
    cost = run("scrapy", "crawl", "news", **here)
    print(f"Nothing new, 100 ms latency, default politeness: {cost}, {len(server.asked):,} requests")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, HttpsSites() as site_server:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch), site_server)
