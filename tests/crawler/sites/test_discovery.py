"""Given only its entry, the crawl finds a site's sources and its backlog of articles."""

import gzip

from scenarios import Scenarios, aged, sitemap_index
from support import add, made_up

from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer

scenario = Scenarios("settings: {articles_per_site: 60, contact: desk@corp.example}")


@scenario
def test_it_says_who_it_is(site):
    site.publish()
    yield
    (agent,) = {asked.headers["User-Agent"] for asked in site.asked()}
    assert agent.startswith("newssift/") and agent.endswith("(+desk@corp.example)")


@scenario
def test_a_bare_domain_falls_back_to_http(site):
    site.publish()
    site.entries = [f"WWW.{site.name.upper()}"]
    site_pages.publish(site.web, f"http://www.{site.name}", site.articles)
    yield
    assert site.holds(site.articles)


@scenario
def test_an_entry_may_be_a_feed(site):
    site.publish("nothing")
    site.serve("/x/all", site_pages.feed(site.origin, site.articles))
    site.entries = [f"{site.origin}/x/all"]
    yield
    assert site.holds(site.articles)


@scenario
def test_customary_paths_are_tried(site):
    site.publish("nothing")
    site.serve("/atom.xml", site_pages.feed(site.origin, site.articles[:2]))
    site.serve(
        "/sitemap.xml", gzip.compress(site_pages.sitemap(site.origin, aged(site.articles[2:], 40)).encode())
    )
    yield
    assert site.holds(site.articles)


@scenario
def test_a_blocked_home_page_does_not_hide_the_feed(site):
    site.publish("nothing")
    site.serve("/", "Forbidden", status=403)
    site.serve("/feed/", site_pages.feed(site.origin, site.articles))
    yield
    assert site.holds(site.articles) and not site.health.problem


@scenario
def test_feeds_and_other_domains_can_be_named(site):
    other = f"http://news-{site.name}"
    site_pages.publish(site.web, other, site.articles, "nothing")
    site.publish("nothing")
    site.web.serve("http://feeds.test/one", site_pages.feed(other, site.articles))
    site.entries = [f"{{site: '{site.origin}', also: ['{other}'], feeds: ['http://feeds.test/one']}}"]
    yield
    assert site.holds(site.articles)


@scenario
def test_a_feed_service_s_counting_links_are_followed(site):
    site.publish()
    site.web.redirect(f"{site.origin}/news.rss", "http://burner.test/paper")
    site.web.serve("http://burner.test/paper", site_pages.feed("http://burner.test/~r", site.articles))
    for article in site.articles:
        site.web.redirect(
            f"http://burner.test/~r{article.path}", f"{site.origin}{article.path}?utm_source=feed"
        )
        site.serve(f"{article.path}?utm_source=feed", site_pages.article_page(article))
    yield
    assert {row["url"] for row in site.rows} == {site.origin + article.path for article in site.articles}


@scenario
def test_an_advert_in_the_feed_is_not_fetched(site):
    site.publish()
    advert = "<item><link>http://shop.test/news/buy-this-fine-thing-today</link></item></channel>"
    site.serve("/news.rss", site_pages.feed(site.origin, site.articles).replace("</channel>", advert))
    yield
    assert site.holds(site.articles) and not site.web.urls_asked("http://shop.test")


@scenario
def test_a_part_of_a_site_takes_only_its_own(site):
    site.articles[0].path = "/sponsored" + site.articles[0].path
    site.publish()
    site.serve("/sponsored", site_pages.front_page([]))
    site.entries = [f"{{site: '{site.origin}/sponsored', only: true}}"]
    site.name += "/sponsored"
    yield
    assert site.holds(site.articles[:1]) and not site.asked("/news/")


@scenario
def test_newest_first_then_the_backlog_to_ninety_days(site):
    site.publish("sitemap", count=130)
    recent, old = site.articles[20:], aged(site.articles[:20], 91)
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, old + recent))
    yield
    assert site.holds(recent[-60:])
    yield
    yield
    assert site.holds(recent)


@scenario
def test_a_thin_site_is_followed_back_to_a_hundred(site):
    site.publish("sitemap", count=130)
    site.serve(
        "/news-map.xml", site_pages.sitemap(site.origin, aged(site.articles[:-5], 400) + site.articles[-5:])
    )
    yield
    yield
    yield
    assert site.holds(site.articles[-100:])


@scenario
def test_a_sitemap_of_several_megabytes_is_read(site):
    site.publish("sitemap")
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, site.articles) + " " * 3_000_000)
    yield
    assert site.holds(site.articles)


@scenario
def test_indexes_are_followed_only_so_deep(site):
    site.publish("sitemap")
    site.serve(
        "/news-map.xml", sitemap_index((f"{site.origin}/1.xml", None), (f"{site.origin}/news-map.xml", None))
    )
    for depth in range(1, 9):
        site.serve(f"/{depth}.xml", sitemap_index((f"{site.origin}/{depth + 1}.xml", None)))
    yield
    assert site.asked("/2.xml") and not site.asked("/3.xml") and len(site.asked("/news-map.xml")) == 1


@scenario
def test_endless_pages_cost_a_bounded_number_of_requests(site):
    site.publish("nothing")
    for n in range(100):
        (teaser,) = make_articles(site.name, "fake", 1, first=n)
        more = f'<a href="/page/{n + 1}">Older posts</a><footer>'
        site.answer(
            f"/page/{n}" if n else "/", Answer(site_pages.front_page([teaser]).replace("<footer>", more))
        )
    yield
    assert 5 < len(site.asked("/page/")) <= 25


@scenario
def test_a_site_that_answers_only_with_www(site):
    site.serve("/robots.txt", status=502)  # a proxy's word for a name that is not in DNS
    site_pages.publish(site.web, f"http://www.{site.name}", site.articles)
    site.entries = [site.name]
    yield
    assert site.holds(site.articles) and not site.health.problem


@scenario
def test_what_was_imported_is_not_fetched_and_is_no_silence(site):
    site.publish()
    add(site.workspace, made_up(site.name, count=4), origin="old.csv")
    yield
    assert site.holds(site.articles) and not site.asked("/news/") and not site.health.problem
