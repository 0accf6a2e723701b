"""From a response's bytes to an article, or to the reason why there is none."""

from crawler.extraction.article import extract

__all__ = ["extract"]
