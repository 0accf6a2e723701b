"""A made-up site's pages, feed and sitemap."""

from collections.abc import Sequence
from email.utils import format_datetime
from html import escape
from typing import Literal

from newssift.demo.articles import MadeUpArticle
from newssift.demo.site_server import SiteServer

FoundBy = Literal["feed", "sitemap", "links", "nothing"]


def publish(
    server: SiteServer, origin: str, articles: Sequence[MadeUpArticle], found_by: FoundBy = "feed"
) -> None:
    """Serve a site at an origin such as http://paper.test."""
    for article in articles:
        server.serve(origin + article.path, article_page(article))
    head, robots = "", "User-agent: *\nDisallow: /private/\n"
    if found_by == "feed":
        head = '<link rel="alternate" type="application/rss+xml" href="/news.rss">'
        server.serve(f"{origin}/news.rss", feed(origin, articles), content_type="application/rss+xml")
    elif found_by == "sitemap":
        robots += f"Sitemap: {origin}/news-map.xml\n"
        server.serve(f"{origin}/news-map.xml", sitemap(origin, articles), content_type="application/xml")
    server.serve(f"{origin}/robots.txt", robots, content_type="text/plain")
    server.serve(f"{origin}/", front_page(articles if found_by == "links" else [], head))


def html_page(title: str, body: str, head: str = "") -> str:
    return f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{escape(title)}</title>{head}</head>
<body><nav><a href="/">Front page</a></nav>{body}<footer>Everything here is made up.</footer></body>
</html>"""


def article_page(article: MadeUpArticle, head: str = "") -> str:
    head += '<meta property="og:type" content="article">'
    head += f'<meta property="article:published_time" content="{article.published_at.isoformat()}">'
    paragraphs = "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in article.text.split("\n"))
    return html_page(article.title, f"<article><h1>{escape(article.title)}</h1>{paragraphs}</article>", head)


def front_page(articles: Sequence[MadeUpArticle], head: str = "") -> str:
    links = "".join(f'<li><a href="{escape(a.path)}">{escape(a.title)}</a></li>' for a in reversed(articles))
    return html_page("Front page", f"<h1>Today's news</h1><ul>{links}</ul>", head)


def feed(origin: str, articles: Sequence[MadeUpArticle]) -> str:
    items = [
        f"<item><link>{escape(origin + article.path)}</link><title>{escape(article.title)}</title>"
        f"<pubDate>{format_datetime(article.published_at)}</pubDate></item>"
        for article in reversed(articles)
    ]
    return f'<rss version="2.0"><channel><title>Made-up news</title>{"".join(items)}</channel></rss>'


def sitemap(origin: str, articles: Sequence[MadeUpArticle]) -> str:
    urls = [
        f"<url><loc>{escape(origin + a.path)}</loc><lastmod>{a.published_at.isoformat()}</lastmod></url>"
        for a in articles
    ]
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(urls)}</urlset>'
