"""Stand-ins for the Wayback Machine and the WordPress API, written from their manuals."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, quote_plus, urlsplit

from support import BIN

from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer

HISTORY = [BIN / "scrapy", "crawl", "history"]
ARCHIVE = "http://web.archive.org"
FIELDS = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]
PARKED_PAGE = "<html><head><title>This domain is for sale</title></head><body>Buy this domain.</body></html>"


def day(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def skip_archive_pauses():
    with Path("no_delay.py").open("a") as settings:
        settings.write(
            "from crawler.history import wayback\n"
            "wayback.SEARCH_SECONDS = wayback.REQUEST_SECONDS = wayback.REST_SECONDS = 0\n"
            "wayback.RETRY_SECONDS = (0, 0)\n"
        )


def monthly_articles(site, first_year, months, style="fake", first=0):
    """One made-up article on the 10th of each month."""
    return [
        replace(article, published_at=datetime(first_year + n // 12, n % 12 + 1, 10, 12, tzinfo=UTC))
        for n, article in enumerate(make_articles(site, style, months, first))
    ]


def front_page(name, articles=()):
    return site_pages.front_page(articles).replace("<title>Front page", f"<title>{name}")


def urlkey(url):
    """The index's sort key, such as "test,paper)/news"."""
    parts = urlsplit(url if "://" in url else f"http://{url}")
    host = ",".join(reversed(parts.hostname.removeprefix("www.").split(".")))
    return f"{host}){parts.path.rstrip('/') or '/'}{'?' * bool(parts.query)}{parts.query}".lower()


class Held(NamedTuple):
    urlkey: str
    timestamp: str
    original: str
    answer: Answer

    @property
    def fields(self):
        answer = self.answer
        described = [
            answer.content_type.partition(";")[0],
            answer.status,
            hash(answer.body),
            len(answer.body),
        ]
        return dict(zip(FIELDS, map(str, [*self[:3], *described]), strict=True))


class Archive:
    """The CDX API and the replay of original bytes. Every host that `web` does not serve is dead."""

    def __init__(self, web, most_rows=150_000):
        self.web, self.most_rows, self.held, self.excluded = web, most_rows, [], set()
        self.fault = lambda asked: None  # may return an Answer to give instead
        web.otherwise = self._answer

    def capture(self, url, at, body="", **options):
        self.held.append(Held(urlkey(url), f"{at:%Y%m%d%H%M%S}", url, Answer(body, **options)))

    def capture_site(self, origin, name, articles):
        """Each article, and the front page that leads to it, two days after it appeared."""
        for article in articles:
            at = article.published_at + timedelta(days=2)
            self.capture(origin + article.path, at, site_pages.article_page(article))
            self.capture(f"{origin}/", at, front_page(name, [article]))

    def replays(self, containing=""):
        return [url for url in self.web.urls_asked(f"{ARCHIVE}/web/") if containing in url]

    def _answer(self, asked):
        parts = urlsplit(asked.url)
        if not asked.url.startswith(ARCHIVE):
            is_alive = any(urlsplit(url).netloc == parts.netloc for url in list(self.web.answers))
            return Answer("No such page", 404 if is_alive else 502)
        if answer := self.fault(asked):
            return answer
        if parts.path == "/cdx/search/cdx":
            return self._search(parse_qs(parts.query))
        replay = re.fullmatch(rf"{ARCHIVE}/web/(\d{{14}})id_/(.+)", asked.url)
        return self._replay(*replay.groups()) if replay else Answer("Not found", 404)

    def _search(self, given):
        one = {name: values[0] for name, values in given.items()}
        if one["url"] in self.excluded:
            return Answer("org.archive.util.io.RuntimeIOException: AdministrativeAccessControlException", 403)
        key = urlkey(one["url"])
        host = key.partition(")")[0]
        starts = {"prefix": key, "host": f"{host})", "domain": (f"{host})", f"{host},")}.get(
            one.get("matchType")
        )
        rows = [
            held.fields
            for held in sorted(self.held, key=lambda held: held[:2])
            if (held.urlkey.startswith(starts) if starts else held.urlkey == key)
            and one.get("from", "").ljust(14, "0") <= held.timestamp <= one.get("to", "").ljust(14, "9")
        ]
        for rule in given.get("filter", []):
            name, _, pattern = rule.lstrip("!").partition(":")
            rows = [row for row in rows if bool(re.fullmatch(pattern, row[name])) != rule.startswith("!")]
        rows = [row for row in rows if f"{row['urlkey']} {row['timestamp']}" > one.get("resumeKey", "")]
        for rule in given.get("collapse", []):
            name, _, length = rule.partition(":")
            rows = [next(run) for _, run in groupby(rows, lambda row: row[name][: int(length or 999)])]  # noqa: B023
        shown = rows[: min(int(one.get("limit", self.most_rows)), self.most_rows)]
        lines = [FIELDS, *([*row.values()] for row in shown)] if shown else []
        if len(shown) < len(rows) and one.get("showResumeKey") == "true":
            lines += [[], [quote_plus(f"{shown[-1]['urlkey']} {shown[-1]['timestamp']}!")]]
        assert one["output"] == "json"
        return Answer(json.dumps(lines), content_type="application/json")

    def _replay(self, timestamp, url):
        def moment(stamp):
            return datetime.strptime(stamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)

        captures = [held for held in self.held if held.urlkey == urlkey(url)]
        if not captures:
            return Answer("The Wayback Machine has not archived that URL.", 404)
        nearest = min(captures, key=lambda held: abs(moment(held.timestamp) - moment(timestamp)))
        if nearest.timestamp != timestamp:
            return Answer(status=302, headers={"Location": f"/web/{nearest.timestamp}id_/{nearest.original}"})
        answer = nearest.answer
        headers = {f"X-Archive-Orig-{name}": value for name, value in answer.headers.items()}
        headers["Memento-Datetime"] = format_datetime(moment(timestamp), usegmt=True)
        if location := answer.headers.get("Location"):
            headers["Location"] = f"{ARCHIVE}/web/{timestamp}id_/{location}"
        return replace(answer, headers=headers)


class WordPress:
    """The list of posts of one site, at `root`. Make it after the Archive."""

    def __init__(self, web, origin, articles, root="/wp-json/", most_posts=100):
        self.origin, self.articles, self.most_posts = origin, articles, most_posts
        self.fault = lambda page: None
        earlier, route = web.otherwise, f"{origin}{root}wp/v2/posts"
        web.otherwise = lambda asked: self._posts(asked) if asked.url.startswith(route) else earlier(asked)

    def _posts(self, asked):
        one = {name: values[0] for name, values in parse_qs(urlsplit(asked.url).query).items()}
        page, size = int(one.get("page", 1)), int(one.get("per_page", 10))
        if size > 100:
            return Answer('{"code": "rest_invalid_param"}', 400)
        size = min(size, self.most_posts)
        posts = [
            {"link": self.origin + each.path, "date_gmt": f"{each.published_at:%Y-%m-%dT%H:%M:%S}"}
            for each in self.articles
            if day(one["after"]) < each.published_at < day(one["before"])
        ]
        pages = -(-len(posts) // size)
        if posts and page > pages:
            return Answer('{"code": "rest_post_invalid_page_number"}', 400)
        headers = {"X-WP-Total": str(len(posts)), "X-WP-TotalPages": str(pages)}
        body = json.dumps(posts[(page - 1) * size : page * size])
        return self.fault(page) or Answer(body, content_type="application/json", headers=headers)
