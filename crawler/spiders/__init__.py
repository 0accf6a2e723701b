"""The spiders that `scrapy crawl` finds."""

from corpus.pool.pool import collect_garbage_seldom

collect_garbage_seldom()  # before the spiders' imports, which it speeds up too
