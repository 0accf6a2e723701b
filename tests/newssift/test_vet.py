"""`vet`, and `check` on a site that the corpus does not know, against local sites."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from support import TRAINING_LIST, rows

import newssift
from corpus.sites.samples import SAMPLE_ARTICLES
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import article_page, publish
from newssift.web.app import create_app

AD = '<script src="http://ads.test/adsbygoogle.js?client=ca-pub-1234567890123456"></script>'


def vet(cli, *sites):
    done = cli("vet", *sites, "--format", "jsonl")
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.usefixtures("each_database")
def test_unlisted_sites_are_sampled_once_and_the_list_is_left_alone(trained, web, cli):
    publish(web, "http://loud.test", make_articles("loud.test", "fake", 40))
    publish(web, "http://calm.test", make_articles("calm.test", "reputable", 15), "sitemap")
    publish(web, "http://tiny.test", make_articles("tiny.test", "fake", 3), "links")
    web.serve("http://shut.test/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")

    loud, calm, tiny, shut = vet(cli, *(f"http://{name}.test/" for name in ("loud", "calm", "tiny", "shut")))

    assert loud["command"] == "newssift blacklist add loud.test --as fake"
    assert 0.6 < loud["risk_low"] <= loud["risk"] <= loud["risk_high"] and len(loud["typical"]) == 3
    assert (loud["articles"], calm["action"]) == (SAMPLE_ARTICLES, "list as reputable")
    assert (tiny["too_small"], tiny["action"]) == (True, "watch")
    assert not web.urls_asked("http://tiny.test/rss")
    assert shut["risk"] is None and "robots.txt" in shut["evidence"]
    assert web.urls_asked("http://shut.test") == ["http://shut.test/robots.txt"]
    assert trained.list_path.read_text() == TRAINING_LIST
    asked = len(web.urls_asked())
    said = cli("vet", "loud.test").output
    assert "95% interval" in said and loud["command"] in said and "not whether it tells the truth" in said
    assert len(web.urls_asked()) == asked


def test_a_site_that_has_stopped_moved_or_died_is_told_apart(trained, web, cli):
    old = [
        replace(a, published_at=a.published_at - timedelta(400))
        for a in make_articles("old.test", "fake", 12)
    ]
    publish(web, "http://old.test", old, "sitemap")
    web.redirect("http://moved.test/", "http://old.test/")
    web.serve("http://dead.test/", status=502)

    stopped, moved, dead = vet(cli, "http://old.test", "http://moved.test", "http://dead.test")

    assert stopped["judged"] == 12 and not web.urls_asked("http://old.test/rss")
    assert moved["command"] == "newssift vet old.test"
    assert "Nothing could be read: the site answered with an error." in dead["evidence"]


def test_check_remembers_a_site_that_lists_nothing(trained, web):
    urls = []
    for article in make_articles("bare.test", "fake", 2):
        urls.append(f"http://bare.test{article.path}")
        web.serve(urls[-1], article_page(article))
    for url in urls:
        newssift.check([url])
    assert web.urls_asked().count("http://bare.test/") == 1


def test_a_mirror_and_a_front_are_shown_for_what_they_are(trained, web, cli):
    publish(web, "http://mirror.test", make_articles("fake0.test", "fake", 12))
    for site, articles in {
        "front.test": make_articles("paper0.test", "reputable", 12),
        "fake1.test": make_articles("fake1.test", "fake", 1, first=50),
    }.items():
        publish(web, f"http://{site}", articles)
        for article in articles:
            web.serve(f"http://{site}{article.path}", article_page(article, AD))
    newssift.check([f"http://fake1.test{articles[0].path}"])

    mirror, front = vet(cli, "http://mirror.test", "http://front.test")

    assert (mirror["fake_stories"], mirror["action"]) == (12, "list as fake")
    assert (front["reprints"], front["action"]) == (12, "watch")
    assert "fake1.test (listed as fake)" in front["evidence"]
    assert "risk 0.60 (set by its tie to a fake site)" in cli("vet", "front.test").output
    assert {
        row["decision"] for site in ("mirror.test", "front.test") for row in rows(trained, site=site)
    } == {"review"}
    suggested = newssift.suggest_sites()
    assert "list as reputable" not in set(suggested["action"])
    assert suggested.query("kind == 'tied'")["site"].tolist() == ["front.test"]
    assert "pub-1234567890123456" in create_app(trained).test_client().get("/site?name=front.test").text


def test_check_judges_a_sober_article_by_its_site_and_remembers_the_site(trained, web):
    sober = make_articles("loud.test", "reputable", 2)
    publish(web, "http://loud.test", make_articles("loud.test", "fake", 15, first=2))
    for article in sober:
        web.serve(f"http://loud.test{article.path}", article_page(article))
    first, second = (f"http://loud.test{article.path}" for article in sober)

    (result,) = newssift.check([first]).to_dict("records")

    assert (result["verdict"], result["decision"]) == ("reputable", "review") and result["risk"] > 0.5
    assert "15 of this site's 16 recent articles" in result["reason"]
    asked = len(web.urls_asked())
    newssift.check([second])
    rules = {"http://loud.test/robots.txt", "http://loud.test/.well-known/tdmrep.json"}
    assert set(web.urls_asked()[asked:]) <= {*rules, second}


def test_without_a_model_or_an_address_nothing_is_fetched(workspace, web, cli):
    for site, cause in (("loud.test", "no model yet"), ("not a site", "not a site")):
        done = cli("vet", site)
        assert done.exit_code == 1 and cause in done.output
    assert web.urls_asked() == []
