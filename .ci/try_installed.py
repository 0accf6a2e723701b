"""Uses an installed newssift as a newcomer would, on made-up sites: init, crawl, query, open the page."""

import sqlite3
import subprocess
import sys
from pathlib import Path

from corpus.workspace import Workspace
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.demo.site_server import SiteServer
from newssift.web.app import create_app

programs, folder = Path(sys.executable).parent, Path("workspace")
subprocess.run([programs / "newssift", "init", folder], check=True)
(folder / "blacklist.yaml").write_text("fake: [loud.test]\nreputable: [calm.test]\n")
with SiteServer() as server:
    publish(server, "http://loud.test", make_articles("loud.test", "fake", 100))
    publish(server, "http://calm.test", make_articles("calm.test", "reputable", 100), "sitemap")
    crawl = [programs / "scrapy", "crawl", "news", "-s", "DOWNLOAD_DELAY=0"]
    subprocess.run(crawl, cwd=folder, env=server.environment(), check=True)
query = "SELECT count(fake_probability) FROM scored_articles"
assert sqlite3.connect(folder / "corpus.db").execute(query).fetchone() == (200,)
assert create_app(Workspace(folder)).test_client().get("/").status_code == 200
print("The installed wheel works.")
