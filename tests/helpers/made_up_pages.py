"""The parts of made-up pages, for the tests of extraction."""

import json
from datetime import UTC, datetime

from crawler.extraction.extract import extract

URL = "https://paper.example/news/council-votes-to-rebuild-the-harbour-wall"
TITLE = "Council votes to rebuild the harbour wall"
LINES = [
    f"At meeting number {n} the council heard that the harbour wall, which has stood for a century, "
    "would not last another winter, and that the fishing fleet had nowhere else to go."
    for n in range(12)
]
PUBLISHED = datetime(2024, 3, 5, 8, 30, tzinfo=UTC)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def json_ld(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **fields})}</script>'


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


ARTICLE_HEAD = meta("og:type", "article") + meta("article:published_time", "2024-03-05T09:30:00+01:00")


def page(main, head="", title=TITLE, body_class=""):
    return (
        f"<!doctype html><html><head><title>{title} | The Paper</title>{head}</head>"
        f'<body class="{body_class}"><nav><a href="/">Home</a></nav>'
        f"<main>{main}</main><footer>Copyright The Paper</footer></body></html>"
    )


def story(body=None, head="", title=TITLE, after=""):
    return page(f"<article><h1>{title}</h1>{body or paragraphs(LINES)}</article>{after}", head, title)


def read(html, url=URL, headers=None, listed=None):
    return extract(html.encode(), url, headers or {}, listed)


def teasers(count):
    return "".join(
        f'<div><h3><a href="/news/{n}">Another story</a></h3><p>What happened in place {n}, told in a few '
        "lines that are meant to make the reader want to open the story and read all of it.</p></div>"
        for n in range(count)
    )
