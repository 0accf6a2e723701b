"""Where a site's articles are: what its feeds, sitemaps and pages link to."""

from crawler.discovery.records import Link, Source
from crawler.discovery.source import read_source
from crawler.extraction.url_shape import date_in_url, looks_like_story

__all__ = ["Link", "Source", "date_in_url", "looks_like_story", "read_source"]
