"""The baseline for `crawl_speed.py`: a sitemap spider, trafilatura and Naive Bayes, all at their defaults.

python benchmarks/stock_pipeline.py MODEL.joblib DATABASE SITE_URL...
"""

import sqlite3
import sys
from typing import Any

import joblib
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.spiders import SitemapSpider


class StockSpider(SitemapSpider):
    name = "stock"

    def __init__(self, model: str, database: str, *origins: str) -> None:
        super().__init__(sitemap_urls=[f"{origin}/robots.txt" for origin in origins])
        self.model, self.database = joblib.load(model), sqlite3.connect(database, isolation_level=None)
        self.database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE articles (url, title, text, score)"
        )

    def parse(self, response: Any) -> None:
        document: Any = trafilatura.bare_extraction(response.text, with_metadata=True, include_comments=False)
        if document:
            row = (
                response.url,
                document.title,
                document.text,
                self.model.predict_proba([document.text])[0][0],
            )
            self.database.execute("INSERT INTO articles VALUES (?, ?, ?, ?)", row)


if __name__ == "__main__":
    quiet = dict.fromkeys(
        ["LOG_ENABLED", "COOKIES_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"], False
    )
    process = CrawlerProcess({"ROBOTSTXT_OBEY": True, **quiet})
    process.crawl(StockSpider, *sys.argv[1:])
    process.start()
