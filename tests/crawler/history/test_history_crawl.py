"""`scrapy crawl history` against made-up sites, and stand-ins for the archive and WordPress."""

import subprocess
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from threading import Event

import pytest
from past_web import (
    ARCHIVE,
    HISTORY,
    PARKED_PAGE,
    Archive,
    WordPress,
    day,
    front_page,
    monthly_articles,
    skip_archive_pauses,
)
from scenarios import skip_pauses
from support import CRAWL, crawl, rows, wait_for, write_list

import newssift
from corpus.utils.dates import now
from newssift.demo import site_pages
from newssift.demo.articles import make_articles
from newssift.demo.site_server import Answer

THREE_YEARS = ("-a", "since=2021", "-a", "until=2023")
ONE_YEAR = ("-a", "since=2021", "-a", "until=2021")


@pytest.fixture
def archive(web):
    skip_pauses()
    skip_archive_pauses()
    return Archive(web, most_rows=40)


def history(*options, exit_code=0):
    done = subprocess.run([*HISTORY, *options], capture_output=True, text=True, timeout=120)
    said = done.stdout + done.stderr
    assert done.returncode == exit_code and "Traceback" not in said, said
    return said


def held(workspace, site):
    return sorted((row["published_at"], row["url"], row["text"]) for row in rows(workspace, site=site))


def published(site, articles):
    return sorted((each.published_at, f"http://{site}{each.path}", each.text) for each in articles)


def sitemap_index(urls):
    return f"<sitemapindex>{''.join(f'<sitemap><loc>{url}</loc></sitemap>' for url in urls)}</sitemapindex>"


def live_site(web, site, articles, found_by="sitemap"):
    site_pages.publish(web, f"http://{site}", articles, found_by)
    web.serve(f"http://{site}/", front_page(site.removesuffix(".test")))


def test_an_archive_and_a_dead_site_are_recovered_whole_across_kills(each_database, web, archive, workspace):
    paper, dead = (
        monthly_articles("paper.test", 2020, 60, "reputable"),
        monthly_articles("dead.test", 2021, 30),
    )
    withdrawn, unlisted = paper[14:16], paper[20]
    live_site(web, "paper.test", [each for each in paper if each not in withdrawn], "nothing")
    years = {year: f"http://paper.test/sitemap-{year}.xml" for year in range(2019, 2026)}
    web.serve("http://paper.test/sitemap.xml", sitemap_index(years.values()))
    for year, url in years.items():
        listed = [
            each for each in paper if each.published_at.year == year and each not in (unlisted, withdrawn[0])
        ]
        web.serve(url, site_pages.sitemap("http://paper.test", listed))
    archive.capture_site("http://paper.test", "paper", paper[:24])
    archive.capture_site("http://dead.test", "The Bugle", dead)
    archive.capture("http://dead.test/", day("2023-07-20"), PARKED_PAGE)
    archive.capture_site("http://dead.test", "The Bugle", monthly_articles("casino", 2023, 12, first=100)[8:])
    write_list(fake=["dead.test"], reputable=["http://paper.test"])

    for is_time in (
        lambda: web.urls_asked("http://paper.test/news/")[16:],
        lambda: archive.replays("dead.test/news/")[16:],
    ):
        web.latency = 0.03
        with subprocess.Popen([*HISTORY, *THREE_YEARS]) as process:
            wait_for(is_time)
            process.kill()
    web.latency, web.asked = 0, []
    before = rows(workspace)
    assert 0 < len(before) < 66
    said = history(*THREE_YEARS)

    assert held(workspace, "paper.test") == published("paper.test", paper[12:48])
    assert held(workspace, "dead.test") == published("dead.test", dead)
    assert len(rows(workspace, origin="history")) == len(rows(workspace)) == 66
    assert "paper.test: 36 articles. No month is empty." in said
    assert "dead.test: 30 articles. None in 2023-07 to 2023-12." in said
    assert "By 2023-07-20 the domain was parked" in said and "Unfinished" not in said
    assert not [url for url in web.urls_asked() if url.endswith(tuple(row["url"] for row in before))]
    assert not web.urls_asked(f"{ARCHIVE}/cdx/search/cdx?url=dead.test")

    web.asked = []
    assert "Stored 0 new articles" in history(*THREE_YEARS)
    assert len(web.urls_asked("http://paper.test/news/")) == 1  # which shows that the owner is the same
    assert not archive.replays("dead.test/news/") and not {years[2019], years[2025]} & {*web.urls_asked()}
    assert "http" not in newssift.digest(days=365)
    trend = newssift.trends(by="year").groupby("label").articles.agg(list).to_dict()
    assert trend == {"fake": [12, 12, 6], "reputable": [12, 12, 12]}
    newssift.release("frozen", since="2021-01-01")
    assert (
        sum(
            len(path.read_text().splitlines())
            for path in Path("frozen").rglob("*.jsonl")
            if "sites" not in path.name
        )
        == 66
    )


def test_a_sitemap_of_unusual_size_is_read_whole(web, archive, workspace):
    articles = monthly_articles("paper.test", 2021, 3)
    live_site(web, "paper.test", articles, "nothing")
    sitemap = site_pages.sitemap("http://paper.test", articles)
    web.serve("http://paper.test/sitemap.xml", sitemap.replace("<url>", " " * 2**20 + "<url>"))
    write_list(reputable=["http://paper.test"])
    history(*ONE_YEAR)
    assert held(workspace, "paper.test") == published("paper.test", articles)
    assert len(web.urls_asked("http://paper.test/sitemap.xml")) == 2  # the second time, with few others


def test_nothing_is_taken_from_another_owner(web, archive, workspace):
    names = ["sold", "moved", "earlier", "reused", "resold", "redesigned", "unnoticed", "nearest"]
    own = {name: monthly_articles(name, 2021, 3) for name in names}
    spam = {name: monthly_articles(f"{name} casino", 2021, 8, first=100)[4:] for name in names}
    for name in {*names} - {"earlier"}:
        archive.capture_site(f"http://{name}.test", f"{name} Bugle", own[name])

    def capture_spam(name, title):
        archive.capture_site(f"http://{name}.test", title, spam[name])

    # It was sold with no parking between, and a page was captured before the new front page.
    capture_spam("sold", "Lucky Slots")
    early = replace(make_articles("casino", "fake", 1)[0], published_at=day("2021-04-20"))
    page = site_pages.article_page(early).replace("</title>", " | Lucky Slots</title>")
    archive.capture(f"http://sold.test{early.path}", day("2021-04-21"), page)
    archive.capture(
        "http://moved.test/", day("2021-04-01"), status=302, headers={"Location": "http://shop.test/"}
    )
    capture_spam("moved", "moved Bugle")
    # It ended before the period.
    archive.capture_site("http://earlier.test", "Bugle", monthly_articles("earlier", 2019, 2, first=50))
    archive.capture("http://earlier.test/", day("2020-01-05"), PARKED_PAGE)
    capture_spam("earlier", "Bugle")
    archive.capture("http://reused.test/", day("2020-01-05"), PARKED_PAGE)
    # Its new owner is live, and the archive has not seen that.
    live_site(web, "resold.test", spam["resold"])
    web.serve("http://resold.test/", front_page("Lucky Slots"))
    live_site(web, "redesigned.test", own["redesigned"][1:] + spam["redesigned"])
    web.serve("http://redesigned.test/", front_page("Another name"))
    # Only an article's address was captured while it was parked.
    archive.capture(
        "http://unnoticed.test/news/a-story-that-was-never-captured", day("2021-04-01"), PARKED_PAGE
    )
    capture_spam("unnoticed", "unnoticed Bugle")
    # A capture cannot be replayed, and the nearest is the new owner's.
    archive.capture("http://nearest.test/", day("2021-04-01"), PARKED_PAGE)
    url = f"http://nearest.test{own['nearest'].pop().path}"
    archive.capture(url, day("2021-04-25"), site_pages.article_page(early))
    redirect = Answer(status=302, headers={"Location": f"/web/20210425000000id_/{url}"})
    archive.fault = lambda asked: redirect if asked.url.endswith(f"120000id_/{url}") else None
    write_list(watch=[f"http://{name}.test" for name in names])

    said = history(*ONE_YEAR)
    expected = own | {"earlier": [], "redesigned": own["redesigned"] + spam["redesigned"]}
    assert {name: held(workspace, f"{name}.test") for name in names} == {
        name: published(f"{name}.test", expected[name]) for name in names
    }
    assert (
        "By 2020-01-05 the domain was parked" in said
        and "1 known page could not be had, of about 2021-03 (1 gone)" in said
    )
    history(*ONE_YEAR, "-a", "site=earlier.test", "-a", "owner_since=2021")
    assert held(workspace, "earlier.test") == published("earlier.test", spam["earlier"])


def test_parking_is_noticed_whichever_captures_show_it(web, archive, workspace):
    names = ["only-front", "only-articles", "midmonth", "paged"]
    own = {name: monthly_articles(name, 2021, 3) for name in names}
    for name in names:
        for article in own[name] + monthly_articles(f"{name} casino", 2021, 6, first=100)[5:]:
            page = site_pages.article_page(article)
            archive.capture(f"http://{name}.test{article.path}", article.published_at, page)
    archive.capture("http://only-front.test/", day("2021-04-01"), PARKED_PAGE)
    archive.capture(
        f"http://only-articles.test{own['only-articles'][1].path}", day("2021-04-01"), PARKED_PAGE
    )
    archive.capture("http://midmonth.test/", day("2021-04-01"), front_page("Bugle"))
    archive.capture("http://midmonth.test/", day("2021-04-20"), PARKED_PAGE)
    for month in range(1, 5):
        archive.capture("http://paged.test/", day(f"2021-0{month}-01"), front_page("Bugle"))
    archive.capture("http://paged.test/", day("2021-05-01"), PARKED_PAGE)
    archive.most_rows = 2
    write_list(watch=[f"http://{name}.test" for name in names])

    assert history(*ONE_YEAR).count("the domain was parked") == 4
    for name in names:
        assert held(workspace, f"{name}.test") == published(f"{name}.test", own[name])


def test_late_captures_count_unless_the_site_lists_the_period_itself(web, archive, workspace):
    made = {name: monthly_articles(name, 2021, 3) for name in ("emptied", "pruned", "whole")}
    newer = monthly_articles("newer", 2024, 1)
    web.serve("http://emptied.test/robots.txt", status=404)
    live_site(web, "pruned.test", newer)
    live_site(web, "whole.test", made["whole"])
    for name, articles in (made | {"whole": newer}).items():
        for article in articles:
            archive.capture(
                f"http://{name}.test{article.path}", day("2024-06-01"), site_pages.article_page(article)
            )
    write_list(watch=[f"http://{name}.test" for name in made])

    assert "The site was not read (HTTP 404)." in history(*ONE_YEAR)
    for name in made:
        assert held(workspace, f"{name}.test") == published(f"{name}.test", made[name])
    assert not web.urls_asked("http://emptied.test/news/") and not archive.replays("whole.test/news/")


def test_each_kind_of_site_gives_the_period_s_articles_and_no_others(web, archive, workspace):
    names = ["blog", "plain", "edited", "closed", "similar", "clock", "retaken", "excluded"]
    made = {name: monthly_articles(name, 2020, 27)[11::3] for name in names}  # four of the six are of 2021
    expected = {name: articles[1:5] for name, articles in made.items()}

    def url(name, number):
        return f"http://{name}.test{made[name][number].path}"

    for name in ("blog", "plain"):
        live_site(web, f"{name}.test", made[name], "nothing")
    WordPress(web, "http://blog.test", made["blog"], most_posts=3)
    WordPress(web, "http://plain.test", made["plain"], root="/?rest_route=/")
    web.answers["http://plain.test/"].headers["Link"] = (
        '<http://plain.test/?rest_route=/>; rel="https://api.w.org/"'
    )
    # A migration changed every article long after.
    live_site(web, "edited.test", made["edited"])
    changed = [
        replace(each, published_at=day("2025-05-05") + timedelta(n)) for n, each in enumerate(made["edited"])
    ]
    web.serve("http://edited.test/news-map.xml", site_pages.sitemap("http://edited.test", changed))
    # What a live site withholds or reserves holds for the archive's copy too.
    live_site(web, "closed.test", made["closed"][3:], "nothing")
    rules = f"User-agent: *\nContent-Signal: ai-train=no\nDisallow: {made['closed'][1].path}\n"
    web.serve("http://closed.test/robots.txt", rules)
    expected["closed"].pop(0)
    live_site(web, "similar.test", made["similar"])
    web.redirect(url("similar", 1), url("similar", 0))
    for name in ("closed", "similar", "retaken", "excluded"):
        archive.capture_site(f"http://{name}.test", name, made[name])
    # Its pages give today's date, whenever they are asked for.
    live_site(web, "clock.test", made["clock"])
    for each in made["clock"]:
        web.serve(f"http://clock.test{each.path}", site_pages.article_page(replace(each, published_at=now())))
    expected["clock"] = [replace(each, published_at=None) for each in expected["clock"]]
    challenge = site_pages.html_page("Just a moment...", "<p>Checking your browser before accessing.</p>")
    archive.capture(url("retaken", 2), made["retaken"][2].published_at, challenge)
    archive.capture("http://retaken.test/category/politics/", day("2021-02-02"), front_page("retaken"))
    archive.capture(f"{url('retaken', 2)}?replytocom=7", day("2021-06-06"), front_page("retaken"))
    archive.excluded.add("excluded.test")
    expected["excluded"] = []
    write_list(watch=[f"http://{name}.test" for name in names])

    said = history(*ONE_YEAR, "-O", "out.jsonl")
    for name in names:
        found = Counter(
            (row["published_at"], row["url"], row["text"]) for row in rows(workspace, site=f"{name}.test")
        )
        assert found == Counter(
            (a.published_at, f"http://{name}.test{a.path}", a.text) for a in expected[name]
        ), name
    assert all(row["opted_out"] for row in rows(workspace, site="closed.test"))
    assert len(web.urls_asked("http://blog.test/news/")) == 4 and not archive.replays("politics")
    assert "The Wayback Machine excludes it." in said and "Unfinished" not in said
    assert "blog.test: 4 articles. None in 2021-01 to 2021-02, 2021-04 to 2021-05," in said
    assert len(Path("out.jsonl").read_text().splitlines()) == len(rows(workspace))


def test_a_capture_gets_its_later_pages_and_loses_its_site_s_standing_lines(web, archive, workspace):
    plea = "Our work depends on readers like you, so please consider giving what you can to keep it going."
    long, *others = monthly_articles("dead.test", 2021, 6)
    archive.capture_site("http://dead.test", "Bugle", [replace(a, text=f"{a.text}\n{plea}") for a in others])
    rest, url = make_articles("rest", "fake", 1)[0].text, f"http://dead.test{long.path}/"
    first = site_pages.article_page(long).replace(
        "</article>", f'<a rel="next" href="{url}2/">2</a></article>'
    )
    archive.capture(url, day("2021-01-12"), first)
    archive.capture(f"{url}2/", day("2021-01-19"), site_pages.article_page(replace(long, text=rest)))
    write_list(fake=["http://dead.test"])
    history(*ONE_YEAR)
    texts = [text for *_, text in held(workspace, "dead.test")]
    assert texts == [f"{long.text}\n{rest}", *(each.text for each in others)]


def test_bad_replies_are_named_and_lose_nothing(web, archive, workspace):
    names = ["portal", "cut", "replay", "own-page", "blog", "map", "flaky", "front"]
    made = {name: monthly_articles(name, 2021, 3) for name in names}
    for name in names[:4]:
        archive.capture_site(f"http://{name}.test", name, made[name])
    searches = {"portal": Answer("<html>Welcome to our network</html>"), "cut": Answer('[["urlkey","timest')}
    replays = {"replay": Answer(status=503), "own-page": Answer("<title>Wayback Machine</title>Offline")}

    def fault(asked):
        faults = [answer for name, answer in searches.items() if f"url={name}." in asked.url]
        faults += [
            a for n, a in replays.items() if asked.url.endswith(f"id_/http://{n}.test{made[n][1].path}")
        ]
        faults += [Answer(status=500)] * asked.url.endswith("0401000000id_/http://front.test/")
        return faults[0] if faults else None

    archive.fault = fault
    archive.capture_site("http://front.test", "Bugle", made["front"])
    archive.capture("http://front.test/", day("2021-04-01"), PARKED_PAGE)
    archive.capture_site("http://front.test", "Bugle", monthly_articles("casino", 2021, 6, first=100)[5:])
    live_site(web, "blog.test", made["blog"], "nothing")
    blog = WordPress(web, "http://blog.test", made["blog"], most_posts=2)
    blog.fault = lambda page: Answer('[{"link": 7}]') if page == 2 else None
    for name in ("map", "flaky"):
        live_site(web, f"{name}.test", made[name])
    web.serve("http://map.test/news-map.xml", status=500)
    web.serve(f"http://flaky.test{made['flaky'][0].path}", status=503)
    write_list(watch=[f"http://{name}.test" for name in names])

    said = history(*ONE_YEAR)
    assert said.count("its reply is no list of captures") == said.count("failed on some captures") == 2
    assert "it is no list of posts" in said and "news-map.xml failed (HTTP 500)" in said
    assert "the site failed on some articles (HTTP 503)" in said and "Unfinished: 8 sites." in said
    archive.fault = blog.fault = lambda _: None
    for name in ("map", "flaky"):
        live_site(web, f"{name}.test", made[name])
    assert "Unfinished" not in history(*ONE_YEAR)
    for name in names:
        assert held(workspace, f"{name}.test") == published(f"{name}.test", made[name])


def test_an_archive_that_is_down_is_left_in_peace(web, archive):
    archive.fault = lambda asked: Answer(status=503) if "cdx" in asked.url else None
    write_list(fake=[f"http://dead{n}.test" for n in range(20)])
    said = history(*ONE_YEAR, exit_code=1)
    assert said.count("could not be used (HTTP 503)") == 20 and "Nothing could be fetched." in said
    assert len(web.urls_asked(f"{ARCHIVE}/cdx")) <= 15


def test_the_archive_s_limits_hold_whatever_the_delay(web, workspace):
    """Only the rest after a 429 is shortened."""
    with Path("no_delay.py").open("a") as settings:
        settings.write("from crawler.history import wayback\nwayback.REST_SECONDS = 1\n")
    archive, articles, refusals = Archive(web), monthly_articles("dead.test", 2021, 3), [Answer(status=429)]
    archive.capture_site("http://dead.test", "Bugle", articles)
    archive.fault = lambda asked: refusals.pop() if refusals and "/news/" in asked.url else None
    write_list(fake=["http://dead.test"])
    history(*ONE_YEAR)
    assert held(workspace, "dead.test") == published("dead.test", articles)

    def gaps(part):
        return [b.at - a.at for a, b in pairwise(asked for asked in web.asked if part in asked.url)]

    assert min(gaps("/cdx/")) >= 2.5 and min(gaps(ARCHIVE)) >= 0.125 and gaps("/news/")[0] >= 1


def test_a_site_is_left_to_the_hourly_crawl_while_that_is_at_it(each_database, web, archive, workspace):
    old, news = monthly_articles("paper.test", 2021, 3), make_articles("paper.test", "fake", 1, first=50)
    live_site(web, "paper.test", old + news)
    web.serve("http://paper.test/news-map.xml", site_pages.sitemap("http://paper.test", news))
    WordPress(web, "http://paper.test", old)
    live_site(web, "other.test", monthly_articles("other.test", 2021, 3))
    url, release = f"http://paper.test{news[0].path}", Event()
    web.answers[url] = lambda _: release.wait(60) and Answer(site_pages.article_page(news[0]))
    write_list(watch=["http://paper.test", "http://other.test"])
    with subprocess.Popen([*CRAWL, "-a", "site=paper.test"]) as hourly:
        wait_for(lambda: web.urls_asked(url))
        web.asked = []
        with subprocess.Popen([*HISTORY, *ONE_YEAR]) as past:
            try:
                wait_for(lambda: len(rows(workspace, site="other.test")) == 3)
                assert not web.urls_asked("http://paper.test")
            finally:
                release.set()
    assert hourly.returncode == past.returncode == 0
    assert held(workspace, "paper.test") == published("paper.test", old + news)


def test_imported_urls_are_fetched_and_take_their_labels(each_database, web, archive, workspace, cli):
    live, dead = monthly_articles("live.test", 2021, 4), monthly_articles("dead.test", 2021, 2)
    live_site(web, "live.test", live)
    live_site(web, "listed.test", make_articles("listed.test", "reputable", 1))
    archive.capture_site("http://dead.test", "Bugle", dead[:1])
    archive.capture("http://dead.test/", day("2021-02-01"), PARKED_PAGE)
    archive.capture_site("http://dead.test", "Bugle", [replace(dead[1], published_at=day("2021-05-01"))])
    web.redirect("http://short.test/x7", f"http://live.test{live[2].path}")
    labels = {f"http://live.test{live[0].path}": "fake", f"live.test{live[1].path}": "real"}
    labels |= {"http://short.test/x7": "", "http://live.test/unsubscribe?token=a1b2c3d4e5f6": "fake"}
    labels |= {f"http://dead.test{each.path}": "fake" for each in dead}
    Path("urls.csv").write_text("url,label\n" + "".join(f"{url},{label}\n" for url, label in labels.items()))
    write_list(reputable=["http://listed.test"])
    assert "6 URLs" in cli("import", "urls.csv").output

    def fetched():
        return {row["text"]: row["label"] for row in rows(workspace, origin="urls.csv")}

    assert "Imported URLs: 3 new articles, 3 not stored (" in crawl()
    assert fetched() == {live[0].text: "fake", live[1].text: "reputable", live[2].text: None}
    assert not web.urls_asked(ARCHIVE) and not web.urls_asked("http://live.test/unsubscribe")
    assert "Imported URLs: 1 new article, 2 not stored (" in history()
    assert fetched()[dead[0].text] == "fake" and len(fetched()) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Give the period"),
        (("-a", "site=a.test", "-a", "site=b.test"), "given twice"),
        (("-a", "since=2024-02-30"), "`since` must be a year, month or day"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(web, options, message):
    write_list(fake=["http://paper.test"])
    assert message in history(*options, exit_code=1) and not web.asked
