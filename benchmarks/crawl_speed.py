"""Articles a second on saved pages over HTTPS: the whole crawl, beside two baselines in the same run.

    python benchmarks/crawl_speed.py LABELLED.jsonl[.gz] PAGES_FOLDER...

Each folder holds news pages as .html or .html.gz files. The labelled articles train the models, untimed.
"""

import sqlite3
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
from https_sites import HttpsSites
from measuring import read_labelled, read_pages, run
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import newssift
from newssift.demo.site_server import SiteServer

ARTICLES = 2000  # pages are repeated on other sites to reach this, so that start-up does not dominate
ARTICLES_A_SITE = 40


def serve(server: SiteServer, pages: list[bytes]) -> list[str]:
    """Spread the pages over sites that have sitemaps, and return the sites."""
    origins = []
    for first in range(0, len(pages), ARTICLES_A_SITE):
        origins.append(origin := f"https://saved{first}.test")
        urls = {
            f"{origin}/news/a-saved-page-{n}": page for n, page in enumerate(pages[first:][:ARTICLES_A_SITE])
        }
        for url, page in urls.items():
            server.serve(url, page, content_type="text/html")
        entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
        server.serve(f"{origin}/sitemap.xml", f"<urlset>{entries}</urlset>", content_type="application/xml")
        server.serve(f"{origin}/robots.txt", f"Sitemap: {origin}/sitemap.xml", content_type="text/plain")
    return origins


def count(database: Path, query: str) -> int:
    return sqlite3.connect(database).execute(query).fetchone()[0]


def compare(labelled: Path, pages: list[bytes], folder: Path, server: SiteServer) -> dict[str, float]:
    origins, rows = serve(server, pages), read_labelled(labelled)
    newssift.init(folder)
    (folder / "blacklist.yaml").write_text(f"watch: {origins}")
    run("newssift", "import", labelled.absolute(), cwd=folder)
    run("newssift", "train", cwd=folder)
    stock = make_pipeline(TfidfVectorizer(), MultinomialNB())
    joblib.dump(stock.fit([row["text"] for row in rows], [row["label"] for row in rows]), folder / "model")
    (folder / "pages").mkdir()
    for number, page in enumerate(pages):
        (folder / f"pages/{number}.html").write_bytes(page)

    here = {"cwd": folder, "env": server.environment()}
    ours = run("scrapy", "crawl", "news", "-s", "DOWNLOAD_DELAY=0", **here)
    theirs = run(
        "python",
        Path(__file__).absolute().with_name("stock_pipeline.py"),
        "model",
        "stock.db",
        *origins,
        **here,
    )
    options = [
        "--input-dir",
        "pages",
        "-o",
        "texts",
        "--keep-dirs",
        "--json",
        "--with-metadata",
        "--no-comments",
    ]
    alone = run("trafilatura", *options, **here)
    crawled = "SELECT count(model_id) FROM scored_articles WHERE origin = 'crawl'"
    return {
        "scrapy crawl news": count(folder / "corpus.db", crawled) / ours.seconds,
        "stock Scrapy pipeline": count(folder / "stock.db", "SELECT count(*) FROM articles") / theirs.seconds,
        "trafilatura's CLI, from disk": len(list((folder / "texts").rglob("*.json"))) / alone.seconds,
    }


if __name__ == "__main__":
    if not (saved := read_pages(sys.argv[2:])):
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch, HttpsSites() as site_server:
        rates = compare(Path(sys.argv[1]), saved * -(-ARTICLES // len(saved)), Path(scratch), site_server)
    for name, rate in rates.items():
        ratio = rates["scrapy crawl news"] / rate
        print(f"{name:30} {rate:6.1f} articles a second; newssift is {ratio:.2f} times that")
