"""What a site asks of the crawl: robots.txt, pauses, redirects, cookies and opt-outs."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

from scenarios import Scenarios

from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer

scenario = Scenarios()


@scenario
def test_an_opt_out_is_recorded(site):
    site.publish(count=1)
    site.serve(
        site.articles[0].path, site_pages.article_page(site.articles[0]), headers={"TDM-Reservation": "1"}
    )
    yield
    assert [row["opted_out"] for row in site.rows] == [True]


@scenario
def test_only_http_links_and_redirects_are_followed(site):
    secret = site.workspace.folder / "secret.html"
    secret.write_text(site_pages.article_page(site.articles.pop()))
    site.publish()
    local = f"file://{site.name}{secret}"
    site.web.redirect(site.origin + site.articles[0].path, local)
    feed = site_pages.feed(site.origin, site.articles).replace(
        "</channel>", f"<item><link>{local}</link></item></channel>"
    )
    site.serve("/news.rss", feed)
    yield
    assert site.holds(site.articles[1:])


@scenario
def test_a_redirect_loop_ends(site):
    site.publish()
    url = site.origin + site.articles[0].path
    site.web.redirect(url, url)
    yield
    assert site.reasons == ["redirect_loop"] and site.holds(site.articles[1:])


@scenario
def test_robots_rules_hold_across_redirects(site):
    site.articles[0].path = "/private" + site.articles[0].path
    site.publish()
    site.web.redirect(site.origin + site.articles[1].path, site.articles[0].path)
    yield
    assert site.holds(site.articles[2:]) and not site.asked("/private/")


@scenario
def test_no_robots_file_allows_everything(site):
    site.publish()
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", status=404)
    yield
    assert site.holds(site.articles)


@scenario
def test_a_failing_robots_file_allows_nothing(site):
    site.publish()
    site.serve("/robots.txt", status=503)
    yield
    assert set(site.paths_asked()) == {"/robots.txt"}
    site.publish()
    yield
    assert site.holds(site.articles) and not site.health.problem


@scenario
def test_a_site_that_disallows_us_is_reported(site):
    site.publish()
    site.serve("/robots.txt", "User-agent: *\nAllow: /\n\nUser-agent: NewsSift\nDisallow: /")
    yield
    assert site.paths_asked() == ["/robots.txt"] and site.health.problem == "disallowed"


@scenario
def test_crawl_delay_spaces_every_request(site):
    site.publish()
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.3")
    yield
    assert site.holds(site.articles) and all(b.at - a.at >= 0.3 for a, b in pairwise(site.asked()))


@scenario
def test_a_short_retry_after_is_waited_out(site):
    site.publish(count=1)
    (article,) = site.articles
    answers = iter(
        [Answer(status=429, headers={"Retry-After": "1"}), Answer(site_pages.article_page(article))]
    )
    site.answer(article.path, lambda _: next(answers))
    yield
    first, second = site.asked(article.path)
    assert site.holds([article]) and second.at - first.at >= 1


@scenario
def test_a_long_retry_after_is_remembered(site):
    site.publish()
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    site.serve("/news.rss", status=503, headers={"Retry-After": tomorrow})
    yield
    assert site.paths_asked()[-1] == "/news.rss"
    yield
    assert not site.asked() and site.health.problem == "struggling"


@scenario
def test_a_detour_to_sign_in_or_to_wait_is_a_wall(site):
    site.publish()
    site.serve("/maintenance.html", site_pages.html_page("Back soon", "<p>We are working on the site.</p>"))
    detours = ["/account/login?next=1", "http://login.group.test/", "/consent", "/maintenance.html"]
    for article, redirect_wall in zip(site.articles, detours, strict=True):
        site.web.redirect(site.origin + article.path, redirect_wall)
    yield
    assert site.reasons == ["consent_wall", "paywall", "paywall", "server_error"]
    site.publish()
    yield
    assert site.holds(site.articles)


@scenario
def test_a_location_need_not_be_utf_8(site):
    site.publish(count=1)
    site.web.redirect(site.origin + site.articles[0].path, "/news/caf\xe9")
    site.serve("/news/caf%E9", site_pages.article_page(site.articles[0]))
    yield
    assert site.holds(site.articles)


@scenario
def test_a_redirect_may_insist_on_its_cookie(site):
    site.publish(count=2)
    for article in site.articles:
        page = Answer(site_pages.article_page(article))
        back = Answer(status=302, headers={"Location": article.path, "Set-Cookie": "seen=1; Path=/"})
        site.answer(
            article.path, lambda asked, a=page, b=back: a if asked.headers["Cookie"] == "seen=1" else b
        )
    yield
    assert site.holds(site.articles) and len(site.asked("/news/")) == 4


@scenario
def test_a_crawl_delay_that_leaves_no_time_is_reported(site):
    site.publish()
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 3600")
    yield
    assert site.health.cause == "blocking us: its Crawl-delay is 3600 s"


def opted_out(site):
    flags = {row["url"]: row["opted_out"] for row in site.rows}
    return [flags[site.origin + article.path] for article in site.articles]


@scenario
def test_a_site_s_tdmrep_file_holds_unless_a_page_overrides_it(site):
    site.articles[0].path = "/open" + site.articles[0].path
    site.publish()
    rules = [{"location": "/open/*", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]
    site.serve("/.well-known/tdmrep.json", json.dumps(rules))
    _, free, repeated, _ = site.articles
    site.serve(free.path, site_pages.article_page(free), headers={"TDM-Reservation": "0"})
    site.serve(repeated.path, site_pages.article_page(repeated), headers={"TDM-Reservation": "1\n1"})
    yield
    assert opted_out(site) == [False, False, True, True]
    site.articles = make_articles(site.name, "reputable", 5)[2:]
    site.publish()
    site.serve("/.well-known/tdmrep.json", status=500)
    yield
    assert opted_out(site) == [True] * 3


@scenario
def test_a_new_content_signal_also_covers_what_is_stored(site):
    site.publish(count=2)
    yield
    assert opted_out(site) == [False] * 2
    site.publish(count=3)
    site.serve("/robots.txt", "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /")
    yield
    assert opted_out(site) == [True] * 3


@scenario
def test_headers_that_browsers_put_up_with(site):
    site.publish()
    odd = [{"Cache-Control ": "no-cache"}, {"Bad name(": "1"}, {"Content-Security-Policy": "a" * 100_000}]
    for article, headers in zip(site.articles, [*odd, {"Content-Length": "many"}], strict=True):
        site.serve(article.path, site_pages.article_page(article), headers=headers)
    yield
    assert site.holds(site.articles[:3]) and site.reasons == ["server_error"]


@scenario
def test_a_refresh_header_is_followed_unless_the_page_is_meant_to_be_read(site):
    site.publish(count=3)
    moved, bare, reloading = site.articles
    for article, body, refresh in ((moved, " " * 3000, "0; URL='/new{}'"), (bare, "", "3;url=/new{}")):
        site.serve(article.path, body, headers={"Refresh": refresh.format(article.path)})
        site.serve(f"/new{article.path}", site_pages.article_page(article))
    site.serve(
        reloading.path, site_pages.article_page(reloading) + " " * 2000, headers={"Refresh": "600; url=/"}
    )
    yield
    assert site.holds(site.articles)


@scenario
def test_a_cookie_goes_to_the_domain_that_it_names_and_no_further(site):
    site.publish(count=1)
    (article,) = site.articles
    gate = f"http://id.{site.name}/gate"
    cookies = f"seen=1; Domain={site.name}; Path=/\nown=1; Path=/\nforeign=1; Domain=other.test; Path=/"
    site.web.serve(gate, status=302, headers={"Location": site.origin + article.path, "Set-Cookie": cookies})
    page, detour = Answer(site_pages.article_page(article)), Answer(status=302, headers={"Location": gate})
    site.answer(article.path, lambda asked: page if asked.headers["Cookie"] == "seen=1" else detour)
    yield
    assert site.holds([article])
