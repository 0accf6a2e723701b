"""Articles that a site repeats, changes or fails to serve: what is stored, and what is tried again."""

import gzip
from dataclasses import replace
from datetime import UTC, datetime, timedelta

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


@scenario
def test_one_article_under_many_urls_is_one_row(site):
    article = site.articles[0]
    tails = ("", "?utm_source=rss", "#comments", "/", "/amp", "-and-another-slug")
    site.articles = [replace(article, path=article.path + tail) for tail in tails]
    site.publish()
    yield
    assert site.holds([article]) and site.reasons == ["duplicate"]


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
    assert site.reasons == ["gone", "noindex", "not_an_article", "too_large"]


@scenario
def test_an_outage_or_a_wall_is_tried_again(site):
    site.publish()
    site.serve(site.articles[0].path, status=500)
    site.serve(site.articles[1].path, CONSENT)
    yield
    assert site.reasons == ["consent_wall", "server_error"]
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
    assert site.reasons == ["server_error"] * 4 + ["unreachable"] * 2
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
