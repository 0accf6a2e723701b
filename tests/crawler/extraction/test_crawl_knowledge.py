"""Real crawls that use the feed, the site's other articles and an article's later pages."""

from dataclasses import replace

from made_up_pages import PLEA, full_feed, publish_awkwardly, serve_in_two_pages, with_plea
from scenarios import Scenarios
from sqlalchemy import select

from corpus.crawl_state.tables import links
from newssift.demo import site_pages
from newssift.demo.articles import make_articles

scenario = Scenarios()


@scenario
def test_an_awkward_site_is_stored_whole_and_clean(site):
    articles = make_articles(site.name, "reputable", 14)
    publish_awkwardly(site.web, site.origin, articles[:13])
    yield
    assert site.holds(articles[:13]) and {row["authors"] for row in site.rows} == {"Ann Lee"}
    with site.workspace.db.read() as connection:
        assert not any(connection.scalars(select(links.c.announcement).filter_by(site=site.name)))
    publish_awkwardly(site.web, site.origin, articles)
    yield
    assert site.holds(articles)


@scenario
def test_a_slow_site_s_plea_is_learned_over_runs(site):
    for count in (2, 3, 4):
        site_pages.publish(site.web, site.origin, [with_plea(each) for each in site.articles[:count]])
        yield
    texts = {row["title"]: row["text"] for row in site.rows}
    assert [PLEA in texts[each.title] for each in site.articles] == [True, True, False, False]


@scenario
def test_the_feed_s_title_replaces_one_that_all_pages_have(site):
    site.publish()
    for article in site.articles:
        site.serve(article.path, site_pages.article_page(replace(article, title="News you can rely on")))
    yield
    assert {row["title"] for row in site.rows} == {article.title for article in site.articles}


@scenario
def test_the_feed_s_text_is_not_used_against_the_site_s_will(site):
    site.publish(count=5)
    site.serve("/news.rss", full_feed(site.origin, site.articles))
    disallowed, paid, private, gone, good = site.articles
    site.serve("/robots.txt", f"User-agent: *\nDisallow: {disallowed.path}", content_type="text/plain")
    for article, status in ((paid, 402), (private, 401), (gone, 410)):
        site.serve(article.path, "No", status=status)
    yield
    assert site.holds([good])


@scenario
def test_a_later_page_that_fails_is_waited_for_but_not_for_ever(site):
    site.publish(count=3)
    late, broken, good = site.articles
    for article in (late, broken):
        serve_in_two_pages(site.web, site.origin, article)
        site.serve(f"{article.path}/2/", "Forbidden", status=403)
    yield
    assert site.holds([good])
    serve_in_two_pages(site.web, site.origin, late)
    yield
    yield
    assert site.holds([good, late, replace(broken, text="\n".join(broken.text.splitlines()[:2]))])


@scenario
def test_a_listed_second_page_is_no_article_of_its_own(site):
    site.publish("sitemap", count=1)
    (article,) = site.articles
    serve_in_two_pages(site.web, site.origin, article)
    listed = [article, replace(article, path=f"{article.path}/2/")]
    site.serve("/news-map.xml", site_pages.sitemap(site.origin, listed))
    yield
    assert site.holds([article])


@scenario
def test_a_refresh_in_noscript_counts_only_beside_a_script_s_redirect(site):
    site.publish(count=2)
    moved, shown = site.articles
    refresh = '<noscript><meta http-equiv="refresh" content="0;url={}"></noscript>'
    site.serve(f"/new{moved.path}", site_pages.article_page(moved))
    site.serve(moved.path, "<script>location.replace(to)</script>" + refresh.format(f"/new{moved.path}"))
    brief = replace(shown, text=shown.text[:600].strip())
    site.serve(shown.path, site_pages.article_page(brief, refresh.format("/no-scripts")))
    yield
    assert site.holds([moved, brief])
