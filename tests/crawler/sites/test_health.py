"""Sites that die, move or change hands, and what `status` knows of them."""

from dataclasses import replace
from datetime import UTC, datetime

from scenarios import Scenarios

from newssift.demo import site_pages
from newssift.demo.articles import make_articles

scenario = Scenarios()
PARKED = site_pages.html_page(
    "This domain is for sale", "<h1>This domain is for sale</h1><p>Buy this domain today.</p>"
)


def park(site):
    for url in [url for url in site.web.answers if url.startswith(f"{site.origin}/") and "robots" not in url]:
        site.web.serve(url, PARKED)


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
    assert site.reasons == ["off_site"] * 4 and not site.health.problem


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
