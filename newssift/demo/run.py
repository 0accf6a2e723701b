"""The demo: made-up sites, crawled twice by the real spider."""

from collections.abc import Callable
from pathlib import Path

from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.workspace import Workspace
from crawler.launcher import start_spider
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import FoundBy, publish
from newssift.demo.site_server import SiteServer

ARTICLES_A_SITE = 30
SECTIONS: dict[str, dict[str, Label]] = {
    "fake": dict.fromkeys(["truth-siren", "daily-uproar", "hidden-facts", "wake-up-wire"], "fake"),
    "reputable": dict.fromkeys(["norwick-post", "vale-gazette", "port-courier", "tarn-times"], "reputable"),
    "watch": {"loud-bulletin": "fake", "kelford-herald": "reputable", "echo-news": "fake"},
}
MIRRORS = {"echo-news.test": "truth-siren.test"}
WAYS: tuple[FoundBy, ...] = ("feed", "sitemap", "links")


def run_demo(folder: Path, say: Callable[[str], None]) -> Workspace:
    """Fill an empty folder with a workspace of made-up articles."""
    if folder.exists() and any(folder.iterdir()):
        raise NewssiftError(f"{folder} is not empty. The demo needs a folder of its own.")
    folder.mkdir(parents=True, exist_ok=True)
    lines = [
        f"{section}:\n" + "".join(f"  - http://{name}.test\n" for name in names)
        for section, names in SECTIONS.items()
    ]
    (folder / "blacklist.yaml").write_text("# Made-up sites.\n" + "".join(lines))
    workspace = Workspace(folder, database=folder.absolute() / "corpus.db")
    styles = [(f"{name}.test", style) for names in SECTIONS.values() for name, style in names.items()]
    with SiteServer() as server:
        for news, title in enumerate(
            ["First crawl, of eleven made-up sites", "Second crawl: each site has one new article"]
        ):
            for n, (site, style) in enumerate(styles):
                articles = make_articles(MIRRORS.get(site, site), style, ARTICLES_A_SITE + news)
                publish(server, f"http://{site}", articles, WAYS[n % 3])
            say(f"\n{title}")
            if start_spider(
                workspace, "news", "-s", "DOWNLOAD_DELAY=0", environment=server.environment()
            ).wait():
                raise NewssiftError("The demo's crawl failed.")
    return workspace
