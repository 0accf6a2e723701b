import json
from dataclasses import replace
from datetime import timedelta

import pytest
from support import add, made_up, write_list

import newssift
from corpus.crawl_state.health import Health, save_health
from corpus.records import Score
from corpus.sites import leads
from newssift.api.suggest import find_suggestions


@pytest.fixture
def listed(each_database, workspace):
    fake = ["f1.example", "f2.example", "f3.example", "f4.example"]
    paper = "{site: paper.example, also: paper-news.example}"
    write_list(fake=fake, reputable=[paper], watch=["w1.example", "w2.example", "w3.example"])
    workspace.refresh()
    return workspace


def scored(workspace, site, score, count=12, origin="crawl"):
    return add(workspace, made_up(site, count=count), origin, score=Score(score, "unsure", "", 1))


def linking(workspace, site, *hosts, count=1, first=0):
    articles = made_up(site, count=count, first=first)
    for article in articles:
        article.linked_hosts = hosts
    add(workspace, articles)


def suggested(workspace, **options):
    return [(row["site"], row["kind"], row["action"]) for row in find_suggestions(workspace, **options)]


def test_watched_and_checked_sites_are_ranked_by_score(listed):
    scored(listed, "w1.example", 0.05)
    scored(listed, "w2.example", 0.9)
    scored(listed, "w3.example", 0.55)
    scored(listed, "once.example", 0.99, count=1, origin="check")
    scored(listed, "medium.com", 0.9, origin="check")
    scored(listed, "imported.example", 0.9, origin="file.jsonl")
    assert suggested(listed) == [
        ("once.example", "checked", "watch"),
        ("w2.example", "watched", "list as fake"),
        ("w3.example", "watched", "keep watching"),
        ("w1.example", "watched", "list as reputable"),
    ]
    assert [site for site, _, _ in suggested(listed, limit=2)] == ["w2.example", "w1.example"]


def test_a_site_that_copies_an_unlabelled_one_is_not_called_reputable(listed):
    originals = made_up("w1.example", count=12)
    copies = [
        replace(each, site="w2.example", url=None, published_at=each.published_at + timedelta(days=2))
        for each in originals
    ]
    add(listed, originals + copies, score=Score(0.05, "reputable", "", 1))
    assert [action for *_, action in suggested(listed)] == ["list as reputable", "keep watching"]


def test_the_evidence_gives_a_count_an_interval_and_a_typical_article(listed):
    scored(listed, "w1.example", 0.8)
    (worst,) = made_up("w1.example", first=50)
    add(listed, [worst], score=Score(0.99, "fake", "", 1))
    (row,) = find_suggestions(listed)
    assert row["score"] == pytest.approx((0.8 * 12 + 0.99) / 13)
    assert "(95% interval 0.81 to 0.95). 13 of its 13 recent articles read like" in row["evidence"]
    assert "Example: “" in row["evidence"] and worst.url not in row["evidence"]


def test_sites_whose_articles_contradict_their_label_are_named(listed):
    scored(listed, "paper.example", 0.95)
    scored(listed, "f1.example", 0.1)
    scored(listed, "f2.example", 0.9)
    scored(listed, "f3.example", 0.1, count=3)
    scored(listed, "f4.example", 0.42, count=40)
    assert suggested(listed) == [
        (s, "contradicted", "check its label") for s in ("paper.example", "f1.example")
    ]


def test_links_from_several_fake_sites_count_for_more_than_many_from_one(listed):
    linking(listed, "f1.example", "often.example", count=5)
    linking(listed, "f2.example", "widely.example")
    linking(listed, "f3.example", "widely.example")
    linking(listed, "w1.example", "elsewhere.example")
    assert suggested(listed) == [("widely.example", "linked", "watch"), ("often.example", "linked", "watch")]
    assert "2 articles on 2 fake sites (f2.example, f3.example)" in find_suggestions(listed)[0]["evidence"]


def test_no_lead_is_listed_already_cited_by_reputable_sites_or_no_news_site(listed):
    no_news = [
        "m.facebook.com",
        "bit.ly",
        "amazon.com",
        "shop.pills.example",
        "nih.gov",
        "ox.ac.uk",
        "192.0.2.1",
    ]
    known = ["cdn1.f2.example", "paper-news.example", "w1.example", "wire.example", "live.agency.example"]
    linking(listed, "f1.example", *no_news, *known, "substack.com", "crank.substack.com")
    linking(listed, "paper.example", "world.wire.example", "agency.example", "substack.com")
    assert suggested(listed) == [("crank.substack.com", "linked", "watch")]


def test_where_fake_sites_moved_comes_first_unless_they_were_sold(listed):
    linking(listed, "f4.example", "linked.example")
    with listed.db.write() as connection:
        for site, problem, detail in [
            ("f1.example", "moved", "reborn.example"),
            ("f2.example", "feed_elsewhere", "twin.example"),
            ("f3.example", "moved", "hugedomains.com"),
            ("f4.example", "dead", "no.answer"),
            ("paper.example", "moved", "new-paper.example"),
        ]:
            save_health(connection, Health(site, problem=problem, detail=detail))
    assert [(row["site"], row["evidence"][:40]) for row in find_suggestions(listed)] == [
        ("reborn.example", "f1.example moved here."),
        ("twin.example", "The feed of f2.example leads here."),
        ("linked.example", "Linked from 1 article on 1 fake site (f4"),
    ]


def test_only_recent_links_are_read(listed, monkeypatch):
    monkeypatch.setattr(leads, "RECENT_LINKS", 2)
    linking(listed, "f1.example", "old.example")
    linking(listed, "f2.example", "new.example", count=2)
    assert suggested(listed) == [("new.example", "linked", "watch")]


def test_the_command_and_the_frame_agree_and_leave_the_list_alone(listed, cli):
    assert "Nothing to suggest yet" in cli("blacklist", "suggest").output
    scored(listed, "w1.example", 0.75)
    lines = cli("blacklist", "suggest", "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == newssift.suggest_sites(workspace=listed).to_dict("records") != []
    assert listed.list_path.read_text() == listed.list_text
