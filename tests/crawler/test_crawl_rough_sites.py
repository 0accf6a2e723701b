"""Sites that are sloppy, dying or hostile: what is stored, what is asked of them, and what `status` knows."""

import gzip
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

from scenarios import Scenarios

from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer

scenario = Scenarios()

CONSENT = site_pages.html_page(
    "Your privacy choices",
    "<p>This site and its partners use cookies to measure visits and to personalise advertising. Select"
    " Accept all to give your consent, or Manage preferences to refuse.</p><button>Accept all</button>",
)
PARKED = site_pages.html_page(
    "This domain is for sale", "<h1>This domain is for sale</h1><p>Buy this domain today.</p>"
)


def reasons(site):
    return sorted(rejection.reason for rejection in site.rejections)


def park(site):
    for url in [url for url in site.web.answers if url.startswith(f"{site.origin}/") and "robots" not in url]:
        site.web.serve(url, PARKED)


@scenario
def test_one_article_under_many_urls_is_one_row(site):
    article = site.articles[0]
    tails = ("", "?utm_source=rss", "#comments", "/", "/amp", "-and-another-slug")
    site.articles = [replace(article, path=article.path + tail) for tail in tails]
    site.publish()
    yield
    assert site.holds([article]) and reasons(site) == ["duplicate"]


@scenario
def test_articles_told_apart_by_their_query_are_each_a_row(site):
    site.articles = [replace(article, path=f"/?p={n}") for n, article in enumerate(site.articles)]
    site.publish()
    yield
    assert site.holds(site.articles)


@scenario
def test_an_impossible_date_gives_way_to_the_feed_s(site):
    site.publish()
    article = site.articles[0]
    site.serve(
        article.path, site_pages.article_page(replace(article, published_at=datetime(9999, 1, 1, tzinfo=UTC)))
    )
    yield
    assert {row["published_at"] for row in site.rows} == {article.published_at for article in site.articles}


@scenario
def test_lasting_rejections_of_the_backlog_are_named_and_not_fetched_again(site):
    site.articles = make_articles(site.name, "reputable", 5)
    for article in site.articles:
        article.published_at -= timedelta(days=8)
    site.publish()
    gone, listing, private, bomb, good = site.articles
    site.serve(gone.path, status=410)
    site.serve(listing.path, site_pages.front_page(site.articles))
    site.serve(private.path, site_pages.article_page(private, '<meta name="robots" content="noindex">'))
    site.serve(bomb.path, gzip.compress(b" " * 11 * 2**20), headers={"Content-Encoding": "gzip"})
    yield
    yield
    assert site.holds([good]) and len(site.asked("/news/")) == 5
    assert reasons(site) == ["gone", "noindex", "not_an_article", "too_large"]


@scenario
def test_an_outage_or_a_wall_is_tried_again(site):
    site.publish()
    site.serve(site.articles[0].path, status=500)
    site.serve(site.articles[1].path, CONSENT)
    yield
    assert reasons(site) == ["consent_wall", "server_error"]
    site.publish()
    yield
    assert site.holds(site.articles) and not site.rejections


@scenario
def test_retries_wait_longer_and_longer(site):
    site.publish()
    site.serve(site.articles[0].path, CONSENT)
    for _ in range(4):
        yield
    (rejection,) = site.rejections
    assert rejection.attempts == len(site.asked(site.articles[0].path)) == 3
    assert rejection.retry_at > datetime.now(UTC) + timedelta(hours=5)


@scenario
def test_a_wall_never_replaces_stored_text(site):
    site.publish("sitemap")
    yield
    changed = [replace(a, published_at=a.published_at + timedelta(hours=1)) for a in site.articles]
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, changed))
    site.serve(site.articles[0].path, CONSENT)
    yield
    assert len(site.asked(site.articles[0].path)) == 2 and site.holds(site.articles) and not site.rejections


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
    assert reasons(site) == ["redirect_loop"] and site.holds(site.articles[1:])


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
def test_a_dead_site_is_backed_off_until_its_entry_changes(site):
    site.serve("/robots.txt", status=502)
    for _ in range(3):
        yield
        assert site.paths_asked() and site.health.problem == "dead"
    site.publish()
    yield
    assert not site.asked()
    site.entries = [f"{site.origin}/news.rss"]
    yield
    assert site.holds(site.articles)


@scenario
def test_a_site_that_refuses_its_articles_is_left_alone(site):
    site.publish(count=40)
    for article in site.articles:
        site.serve(article.path, status=403)
    yield
    assert len(site.asked("/news/")) < 15 and site.health.cause == "blocking us: HTTP 403"


@scenario
def test_a_sold_domain_is_reported_as_moved(site):
    site.publish()
    yield
    site_pages.publish(site.web, "http://buyer.test", make_articles("buyer.test", "fake", 3))
    for path in ("/", "/news.rss", "/robots.txt"):
        site.web.redirect(site.origin + path, f"http://buyer.test{path}")
    yield
    assert site.holds(site.articles) and site.health.cause == "moved to buyer.test"
    site.follow_advice("--no-crawl")
    site.paths_asked()
    yield
    assert not site.asked()


@scenario
def test_a_parked_domain_s_next_owner_is_not_stored(site):
    site.publish()
    earlier = site.articles
    yield
    park(site)
    yield
    assert site.health.problem == "parked"
    site.articles = make_articles("casino.test", "fake", 3, first=50)
    site.publish()
    yield
    assert site.holds(earlier) and site.health.problem == "parked"


@scenario
def test_a_domain_that_returns_without_its_articles_has_a_new_owner(site):
    site.publish()
    earlier = site.articles
    yield
    for path in ("/", "/news.rss", *(article.path for article in earlier)):
        site.web.redirect(site.origin + path, "http://auction.test/")
    yield
    site.articles = make_articles("casino.test", "fake", 3, first=50)
    site.publish()
    yield
    assert site.holds(earlier) and site.health.cause.startswith("parked or sold: it has new")


@scenario
def test_a_parked_domain_that_its_owner_renews_is_crawled_again(site):
    site.publish()
    yield
    park(site)
    yield
    site.publish(count=6)
    yield
    assert site.holds(site.articles) and not site.health.problem


@scenario
def test_a_feed_whose_items_live_elsewhere_is_reported(site):
    site.publish()
    site.serve("/news.rss", site_pages.feed("http://rebranded.test", site.articles))
    yield
    assert site.health.cause == "its feed's items live on rebranded.test"
    assert not site.web.urls_asked("http://rebranded.test")


@scenario
def test_a_site_that_stopped_publishing_is_silent(site):
    site.articles = [replace(a, published_at=datetime(2021, 5, 4, 12, tzinfo=UTC)) for a in site.articles]
    site.publish()
    yield
    assert site.holds(site.articles) and site.health.cause == "silent: no article since 2021-05-04"


@scenario
def test_a_subdomain_s_feed_whose_items_live_on_the_domain_above(site):
    site.name, site.origin, above = f"blog.{site.name}", f"http://blog.{site.name}", site.origin
    site.entries = [site.origin]
    site.publish()
    site.serve("/news.rss", site_pages.feed(above, site.articles))
    yield
    assert site.health.problem == "feed_elsewhere"


@scenario
def test_a_few_stubborn_links_do_not_make_a_site_ill(site):
    site.publish(count=20)
    for article in site.articles[:4]:
        site.web.redirect(site.origin + article.path, "http://advertiser.test/")
    yield
    yield
    assert reasons(site) == ["off_site"] * 4 and not site.health.problem


@scenario
def test_links_to_a_new_domain_are_tried_as_soon_as_it_is_listed(site):
    site.publish()
    site_pages.publish(site.web, f"http://new-{site.name}", site.articles)
    for article in site.articles:
        site.web.redirect(site.origin + article.path, f"http://new-{site.name}{article.path}")
    for _ in range(3):
        yield
        assert site.health.problem == "moved"
    site.follow_advice("--also")
    yield
    assert site.holds(site.articles) and not site.health.problem


@scenario
def test_a_detour_to_sign_in_or_to_wait_is_a_wall(site):
    site.publish()
    site.serve("/maintenance.html", site_pages.html_page("Back soon", "<p>We are working on the site.</p>"))
    detours = ["/account/login?next=1", "http://login.group.test/", "/consent", "/maintenance.html"]
    for article, redirect_wall in zip(site.articles, detours, strict=True):
        site.web.redirect(site.origin + article.path, redirect_wall)
    yield
    assert reasons(site) == ["consent_wall", "paywall", "paywall", "server_error"]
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
def test_an_answer_without_the_whole_page_is_an_outage(site):
    site.publish(count=6)
    empty, no_content, part, unasked, cut, cut_inside = site.articles
    site.serve(empty.path, "")
    site.serve(no_content.path, status=204)
    site.serve(part.path, site_pages.article_page(part)[:-300], status=206)
    site.serve(unasked.path, status=304)
    half = site_pages.article_page(cut)[:-300]
    site.serve(cut.path, half, headers={"Content-Length": "99999", "Connection": "close"})
    packed = gzip.compress(site_pages.article_page(cut_inside).encode())
    site.serve(cut_inside.path, packed[:-120], headers={"Content-Encoding": "gzip"})
    yield
    assert reasons(site) == ["server_error"] * 4 + ["unreachable"] * 2
    site.publish()
    yield
    assert site.holds(site.articles)


def say_all_changed(site):
    changed = [replace(a, published_at=a.published_at + timedelta(hours=1)) for a in site.articles]
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, changed))


@scenario
def test_a_stub_is_fetched_again_when_it_has_grown(site):
    site.publish("sitemap", count=2)
    stub, early = site.articles
    site.serve(stub.path, site_pages.article_page(replace(stub, text="The council has voted. More follows.")))
    site.serve(early.path, status=404)
    yield
    assert site.holds([])
    site.publish("sitemap")
    say_all_changed(site)
    yield
    assert site.holds(site.articles)


@scenario
def test_an_outage_does_not_hide_a_change(site):
    site.publish("sitemap", count=1)
    (article,) = site.articles
    yield
    say_all_changed(site)
    site.serve(article.path, status=500)
    yield
    article.text += "\nThe council has since corrected its figures."
    site.serve(article.path, site_pages.article_page(article))
    yield
    assert site.holds([article])


@scenario
def test_a_later_noindex_keeps_the_text_out_of_exports(site):
    site.publish("sitemap", count=1)
    yield
    say_all_changed(site)
    site.serve(
        site.articles[0].path, site_pages.article_page(site.articles[0]), headers={"X-Robots-Tag": "noindex"}
    )
    yield
    assert [row["opted_out"] for row in site.rows] == [True]


@scenario
def test_a_withdrawn_article_is_not_overwritten_by_the_one_it_redirects_to(site):
    site.publish("sitemap", count=1)
    yield
    (other,) = make_articles(site.name, "fake", 1, first=9)
    say_all_changed(site)
    site.serve(other.path, site_pages.article_page(other))
    site.web.redirect(site.origin + site.articles[0].path, other.path)
    yield
    assert len(site.asked(other.path)) == 1 and site.holds(site.articles)


@scenario
def test_a_crawl_delay_that_leaves_no_time_is_reported(site):
    site.publish()
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 3600")
    yield
    assert site.health.cause == "blocking us: its Crawl-delay is 3600 s"


def recovers_from(site, answer, runs):
    """Its new articles get this answer for some runs."""
    site.publish()
    yield
    site.publish(count=10)
    for article in site.articles[4:]:
        site.answer(article.path, answer)
    for _ in range(runs):
        yield
    problem, advice = site.health.problem, site.health.advice
    site.publish()
    yield
    yield
    assert site.holds(site.articles) and not site.health.problem and not site.lacking
    assert runs == 1 or (problem == "unreadable" and "feed" not in advice)


@scenario
def test_new_articles_that_are_missing_for_a_run(site):
    yield from recovers_from(site, Answer(status=404), runs=1)


@scenario
def test_new_articles_that_are_a_php_error_for_longer_than_they_are_retried(site):
    yield from recovers_from(site, Answer("<b>Fatal error</b>: Out of memory in <b>post.php</b>"), runs=3)


@scenario
def test_a_notice_that_passes_for_an_article_gives_way_to_the_articles(site):
    text = (
        "Sivustoamme huolletaan parhaillaan, ja palaamme pian takaisin entistä parempina uutisten pariin. "
        * 5
    )
    notice = replace(site.articles[0], title="Huoltokatko on käynnissä", text=text)
    yield from recovers_from(site, Answer(site_pages.article_page(notice)), runs=3)


@scenario
def test_one_link_that_was_announced_too_early_is_tried_again(site):
    site.publish()
    site.serve(site.articles[0].path, status=404)
    yield
    assert site.lacking == {"retrying": 1} and not site.health.problem
    site.publish()
    yield
    assert site.holds(site.articles)


def take_over(site):
    """The old articles go, and others take their place in the feed. Returns the old ones."""
    earlier, site.articles = site.articles, make_articles("casino.test", "fake", 6, first=50)
    for article in earlier:
        site.serve(article.path, status=404)
    site.publish()
    return earlier


@scenario
def test_a_takeover_without_an_outage_is_noticed_and_not_forgotten(site):
    site.publish()
    yield
    earlier = take_over(site)
    yield
    assert site.health.problem == "parked"
    site.serve("/robots.txt", status=503)
    yield
    site.publish()
    yield
    assert site.holds(earlier) and site.health.problem == "parked" and site.lacking == {"waiting": 6}


@scenario
def test_a_redesign_that_moves_every_article_is_no_takeover(site):
    site.publish()
    yield
    for path in ("/", "/news.rss"):
        site.web.redirect(site.origin + path, "http://staging.agency.test/")
    yield
    assert site.health.problem == "moved"
    for article in site.articles:
        site.serve(article.path, status=404)
    site.articles = [replace(a, path=f"/story{a.path}") for a in make_articles(site.name, "reputable", 12)]
    site.publish()
    yield
    assert site.holds(site.articles) and not site.health.problem


@scenario
def test_a_site_that_closes_its_archive_is_no_takeover(site):
    site.publish()
    yield
    earlier = take_over(site)
    for article in earlier:
        site.serve(article.path, status=402)
    yield
    assert site.holds(earlier + site.articles)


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
    assert site.holds(site.articles[:3]) and reasons(site) == ["server_error"]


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
