"""Later runs fetch only what is new or changed, and fill the gaps that a site's sources leave."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from scenarios import Scenarios, aged, sitemap_index

from newssift.demo import site_pages

scenario = Scenarios("settings: {articles_per_site: 60, contact: desk@corp.example}")
TDMREP = "/.well-known/tdmrep.json"


def later_runs_fetch_only_the_new(site, found_by, source):
    site.publish(found_by)
    yield
    assert site.holds(site.articles) and site.paths_asked()
    yield
    assert site.asked(source)[-1].headers["If-None-Match"]
    assert site.paths_asked() == ["/robots.txt", source]
    site.publish(found_by, count=5)
    yield
    assert site.paths_asked() == ["/robots.txt", source, site.articles[-1].path, TDMREP]
    assert site.holds(site.articles)


@scenario
def test_by_feed(site):
    yield from later_runs_fetch_only_the_new(site, "feed", "/news.rss")


@scenario
def test_by_sitemap(site):
    yield from later_runs_fetch_only_the_new(site, "sitemap", "/news-map.xml")


@scenario
def test_by_links(site):
    yield from later_runs_fetch_only_the_new(site, "links", "/")


@scenario
def test_only_changed_sitemaps_of_an_index_are_read(site):
    def publish():
        parts = {"/a.xml": site.articles[:2], "/b.xml": site.articles[2:]}
        for path, part in parts.items():
            site.serve(path, site_pages.sitemap(site.origin, part))
        dated = [(site.origin + path, part[-1].published_at.isoformat()) for path, part in parts.items()]
        site.serve("/news-map.xml", sitemap_index(*dated))

    site.publish("sitemap")
    publish()
    yield
    site.paths_asked()
    site.publish("sitemap", count=5)
    publish()
    yield
    assert site.paths_asked() == ["/robots.txt", "/news-map.xml", "/b.xml", site.articles[-1].path, TDMREP]


@scenario
def test_an_undated_index_that_never_changes_hides_nothing(site):
    for count in (4, 5):
        site.publish("sitemap", count)
        site.serve("/news-map.xml", sitemap_index((f"{site.origin}/posts.xml", None)))
        site.serve("/posts.xml", site_pages.sitemap(site.origin, site.articles))
        yield
        assert site.holds(site.articles)


@scenario
def test_a_stale_etag_is_not_believed_for_ever(site):
    for count in (4, 5, 5, 5, 5, 5):
        site.publish(count=count)
        site.serve("/news.rss", site_pages.feed(site.origin, site.articles), headers={"ETag": '"stuck"'})
        yield
    assert site.holds(site.articles)


@scenario
def test_a_feed_that_has_gone_is_looked_for_anew(site):
    site.publish()
    yield
    site.publish("sitemap", count=5)
    site.serve("/news.rss", status=404)
    yield
    assert site.holds(site.articles)


@scenario
def test_an_abandoned_feed_gives_way_to_links(site):
    site.publish("nothing")
    site.serve("/feed/", site_pages.feed(site.origin, aged(site.articles[:1], 900)))
    site.serve("/", site_pages.html_page("Home", '<nav><a href="/politics/">Politics</a></nav>'))
    site.serve("/politics/", site_pages.front_page(site.articles))
    yield
    assert site.holds(site.articles)


@scenario
def test_a_changed_article_is_fetched_again_a_few_times(site):
    article = site.articles[0]
    for edit in range(6):
        site.articles[0] = replace(
            article, text=f"{article.text}\nThis report was updated {edit} times today."
        )
        site.publish("sitemap")
        listed = replace(article, published_at=article.published_at + timedelta(minutes=edit))
        site.serve("/news-map.xml", site_pages.sitemap(site.origin, [listed]))
        yield
    assert len(site.asked(article.path)) == 4
    assert [row["text"][-24:] for row in site.rows] == ["s updated 3 times today."]


@scenario
def test_a_change_after_the_first_week_is_left(site):
    site.articles = aged(site.articles, 8)
    site.publish("sitemap")
    yield
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, aged(site.articles, -8)))
    yield
    assert len(site.asked("/news/")) == len(site.articles)


@scenario
def test_a_paged_feed_is_read_back_to_what_is_known(site):
    def publish(count):
        site.publish(count=count)
        for page, end in enumerate(range(count, 0, -4), 1):
            feed = site_pages.feed(site.origin, site.articles[end - 4 : end])
            following = f'<atom:link rel="next" href="?page={page + 1}"/>' if end > 4 else ""
            path = f"/news.rss?page={page}" if page > 1 else "/news.rss"
            site.serve(path, feed.replace("<channel>", f"<channel>{following}"))

    publish(12)
    yield
    assert site.holds(site.articles) and site.paths_asked()
    publish(20)
    yield
    assert site.holds(site.articles) and site.asked("/news.rss")[-1].url.endswith("page=3")


@scenario
def test_stories_that_left_the_front_page_between_two_runs(site):
    site.publish("links")
    yield
    site.publish("links", count=12)
    more = '<a href="/page/2">Older posts</a><footer>'
    site.serve("/", site_pages.front_page(site.articles[8:]).replace("<footer>", more))
    site.serve("/page/2", site_pages.front_page(site.articles[4:8]))
    yield
    assert site.holds(site.articles)


@scenario
def test_the_front_page_is_still_watched_after_a_feed_has_gone(site):
    def publish(count):
        site.publish("sitemap", count)
        site.serve("/news-map.xml", site_pages.sitemap(site.origin, site.articles[:1]))
        site.serve(
            "/",
            site_pages.front_page(site.articles, '<link rel="feed" type="application/rss+xml" href="/f">'),
        )

    publish(4)
    site.serve("/f", site_pages.feed(site.origin, site.articles[:1]))
    yield
    publish(5)
    site.serve("/f", status=404)
    yield
    publish(6)
    yield
    assert site.holds(site.articles)


@scenario
def test_a_front_page_that_was_down_is_looked_at_again(site):
    site.publish()
    site.serve("/", status=500)
    site.serve("/sitemap.xml", site_pages.sitemap(site.origin, site.articles[:1]))
    yield
    site.publish()
    yield
    assert site.holds(site.articles)


@scenario
def test_each_section_of_an_undated_index_is_watched(site):
    for count in (6, 12):
        site.publish("sitemap", count)
        site.serve("/news-map.xml", sitemap_index(*((f"{site.origin}/{n}.xml", None) for n in range(6))))
        for n in range(6):
            site.serve(f"/{n}.xml", site_pages.sitemap(site.origin, site.articles[n::6]))
        yield
        assert site.holds(site.articles)


@scenario
def test_an_index_that_stamps_every_sitemap_with_the_time_of_asking(site):
    site.publish("sitemap")
    stamp = site.articles[0].published_at.isoformat()
    site.serve("/news-map.xml", sitemap_index(*((f"{site.origin}/{n}.xml", stamp) for n in range(30))))
    for n in range(30):
        site.serve(f"/{n}.xml", site_pages.sitemap(site.origin, site.articles if n == 29 else []))
    yield
    assert site.holds(site.articles)


@scenario
def test_a_part_that_gets_an_entry_takes_its_backlog_along(site):
    site.publish("sitemap", count=70)
    for article in site.articles[:10]:
        article.path = "/sponsored" + article.path
    site.publish("sitemap")
    yield
    site.entries.append(f"{{site: '{site.origin}/sponsored', only: true, crawl: false}}")
    yield
    assert not site.asked("/sponsored") and not site.health.problem and not site.rejections


def publish_behind_short_feed(site, count):
    """Its feed has the last five."""
    site.publish(count=count)
    site.serve("/news.rss", site_pages.feed(site.origin, site.articles[-5:]))


@scenario
def test_a_feed_whose_items_are_all_new_leads_to_sections_and_their_next_pages(site):
    menu = "".join(f'<a href="/{name}/">{name}</a>' for name in ["news", *(f"topic{n}" for n in range(30))])
    for count in (5, 25, 45):
        publish_behind_short_feed(site, count)
        site.serve("/", site.web.answers[f"{site.origin}/"].body.replace("<footer>", f"{menu}<footer>"))
        for page, end in enumerate(range(count, 0, -7), 1):
            listed = site_pages.front_page(site.articles[max(0, end - 7) : end])
            older = f'<a href="/news/page/{page + 1}/">Older</a><footer>'
            site.serve(f"/news/page/{page}/" if page > 1 else "/news/", listed.replace("<footer>", older))
        yield
        assert site.holds(site.articles) and not site.health.problem and not site.lacking


@scenario
def test_an_entry_that_is_a_feed_with_a_gap_leads_to_the_sitemap(site):
    site.entries = [f"{site.origin}/news.rss"]
    for count in (5, 25):
        publish_behind_short_feed(site, count)
        site.serve("/sitemap.xml", site_pages.sitemap(site.origin, site.articles))
        yield
    assert site.holds(site.articles) and not site.lacking


@scenario
def test_a_gap_that_nothing_fills_is_counted_and_its_advice_works(site):
    publish_behind_short_feed(site, 5)
    yield
    publish_behind_short_feed(site, 17)
    pinned = site_pages.feed(site.origin, site.articles[-5:] + site.articles[:1])
    site.serve("/news.rss", pinned)
    site.age_sources(timedelta(hours=1))
    yield
    assert len(site.rows) == 10 and site.lacking == {"missed": 7} and site.health.problem == "gaps"
    site.serve("/all.xml", site_pages.sitemap(site.origin, site.articles))
    site.follow_advice("--feed", URL=f"{site.origin}/all.xml")
    yield
    assert site.holds(site.articles) and not site.lacking and not site.health.problem


@scenario
def test_a_paged_feed_is_read_through_a_long_gap(site):
    for count in (2, 32):
        site.publish(count=count)
        for page, end in enumerate(range(count, 0, -2), 1):
            feed = site_pages.feed(site.origin, site.articles[end - 2 : end])
            feed = feed.replace("<channel>", f'<channel><atom:link rel="next" href="?page={page + 1}"/>')
            site.serve(f"/news.rss?page={page}" if page > 1 else "/news.rss", feed)
        yield
    assert site.holds(site.articles) and not site.lacking


@scenario
def test_the_cap_bounds_the_backlog_and_never_the_news(site):
    site.publish("sitemap", count=130)
    yield
    assert len(site.rows) == 60 and site.lacking == {"waiting": 70}
    site.publish("sitemap", count=200)
    news = [
        replace(article, published_at=datetime.now(UTC) + timedelta(seconds=n))
        for n, article in enumerate(site.articles[130:])
    ]
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, site.articles[:130] + news))
    yield
    assert site.holds(site.articles[10:]) and site.lacking == {"waiting": 10}


@scenario
def test_what_an_undated_sitemap_gains_is_news(site):
    for count in (3, 70):
        site.publish("sitemap", count)
        site.serve(
            "/news-map.xml",
            re.sub("<lastmod>.*?</lastmod>", "", site_pages.sitemap(site.origin, site.articles)),
        )
        yield
    assert site.holds(site.articles)


@scenario
def test_an_archive_that_is_stamped_with_the_time_of_asking_is_no_news(site):
    site.publish("sitemap", count=1)
    site.serve("/news-map.xml", sitemap_index((f"{site.origin}/new.xml", None)))
    site.serve("/new.xml", site_pages.sitemap(site.origin, site.articles))
    yield
    site.publish("sitemap", count=120)
    stamped = [
        replace(article, published_at=datetime.now(UTC).replace(second=59)) for article in site.articles[1:]
    ]
    site.serve(
        "/news-map.xml", sitemap_index((f"{site.origin}/new.xml", None), (f"{site.origin}/old.xml", None))
    )
    site.serve("/old.xml", site_pages.sitemap(site.origin, stamped))
    yield
    assert len(site.rows) == 61
