"""The parts of made-up pages, for the tests of extraction."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from crawler.extraction.extract import extract
from newssift.demo import site_pages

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


PLEA = "We have no owner and no advertisers, so please give what you can to keep us going."


def full_feed(origin, articles):
    feed = site_pages.feed(origin, articles)
    for article in articles:
        link = f"<link>{origin}{article.path}</link>"
        text = f"<content:encoded><![CDATA[{paragraphs(article.text.splitlines())}]]></content:encoded>"
        feed = feed.replace(link, f"{link}<dc:creator>Ann Lee</dc:creator>{text}")
    return feed


def with_plea(article):
    return replace(article, text=f"{article.text}\n{PLEA}")


def serve_in_two_pages(web, origin, article):
    lines, url = article.text.splitlines(), origin + article.path
    for address, part, link in ((url, lines[:2], (f"{url}/2/", 2)), (f"{url}/2/", lines[2:], (url, 1))):
        html = site_pages.article_page(replace(article, text="\n".join(part)))
        web.serve(address, html.replace("</article>", '<a href="{}">{}</a></article>'.format(*link)))


def publish_awkwardly(web, origin, articles):
    """Each page ends with one plea. The first is refused, the second a shell, and the third has two pages."""
    site_pages.publish(web, origin, [with_plea(article) for article in articles])
    web.serve(f"{origin}/news.rss", full_feed(origin, articles))
    refused, shell, long = articles[:3]
    web.serve(origin + refused.path, "Forbidden", status=403)
    web.serve(origin + shell.path, page('<div id="app"></div>', title="Loading"))
    serve_in_two_pages(web, origin, with_plea(long))
