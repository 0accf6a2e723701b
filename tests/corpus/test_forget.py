from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import func, select
from support import add, made_up, rows

import newssift
from corpus.articles import delete
from corpus.crawl_state.links import link_key
from corpus.crawl_state.tables import links
from corpus.db import schema
from corpus.utils.dates import now


def size(workspace, table):
    with workspace.db.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_articles_are_chosen_by_origin_site_and_age(each_database, workspace, monkeypatch):
    monkeypatch.setattr(delete, "BATCH_ROWS", 2)
    old, recent, undated = made_up("a.test", count=3)
    old.published_at, recent.published_at, undated.published_at = (
        now() - timedelta(91),
        now(),
        None,
    )
    add(workspace, [old, recent, undated])
    add(workspace, made_up("b.test", count=5) + made_up("c.test"), "set.csv")
    assert newssift.forget(origin="crawl", older_than="90d") == 1
    assert newssift.forget(origin="crawl", site="b.test") == 0
    assert newssift.forget(site="https://www.B.test/") == 5
    assert newssift.forget(origin="set.csv") == 1
    assert [row["url"] for row in rows(workspace)] == [recent.url, undated.url]


def test_nothing_goes_without_a_choice_and_a_confirmation(workspace, cli):
    newssift.review(add(workspace, made_up("a.test", count=2))[0], "fake")
    assert "Say what to forget" in cli("forget", "--yes").output
    assert "No article matches" in cli("forget", "--site", "", "--yes").output
    assert "“older than” must be a date" in cli("forget", "--older-than", "30", "--yes").output
    for answer in ("n\n", ""):
        result = cli("forget", "--site", "a.test", stdin=answer)
        assert result.exit_code == 1 and "2 articles for good, including 1 that a person" in result.output
    assert len(rows(workspace)) == 2
    assert "Forgot 2 articles" in cli("forget", "--site", "a.test", stdin="y\n").output


def test_a_repeated_site_means_each_of_them(workspace, cli):
    add(workspace, made_up("a.test") + made_up("b.test") + made_up("c.test"))
    result = cli("forget", "--site", "a.test", "--site", "b.test", "--site", "www.b.test", stdin="y\n")
    assert "Delete 2 articles" in result.output and [row["site"] for row in rows(workspace)] == ["c.test"]


@pytest.mark.parametrize(
    "command",
    [
        "forget --yes --origin crawl --origin=check",
        "search -satire --decision keep --decision review",
        "search --reviewed --unreviewed",
        "blacklist add a.test --as fake --as watch",
        "digest -o a.html --output b.html",
    ],
)
def test_no_repeated_option_loses_a_value(cli, command):
    result = cli(*command.split())
    assert result.exit_code == 2 and "only once" in result.output


def test_no_word_of_a_forgotten_article_stays_in_the_database_files(workspace, folder):
    add(workspace, made_up("kept.test", count=20))
    (article,) = made_up("a.test")
    for word in ("xylographer", "zymurgist"):  # the first becomes a revision
        add(workspace, [replace(article, text=f"{article.text} {word}")], requested_url=article.url)
    assert size(workspace, schema.revisions) == 1
    newssift.forget(site="a.test", workspace=workspace)
    content = b"".join(path.read_bytes() for path in folder.glob("corpus.db*"))
    assert b"lographer" not in content and b"murgist" not in content
    assert len(rows(workspace, words="the")) == 20


def test_a_story_goes_with_its_last_article(each_database, workspace):
    (article,) = made_up("a.test")
    add(workspace, [article, replace(article, site="b.test", url=None)])
    newssift.forget(site="a.test", workspace=workspace)
    assert size(workspace, schema.stories) == 1
    newssift.forget(site="b.test", workspace=workspace)
    assert [size(workspace, table) for table in (schema.stories, schema.story_keys, schema.texts)] == [
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(("origin", "remembered"), [("crawl", True), ("set.csv", False)])
def test_only_a_crawled_article_is_kept_from_the_crawl(each_database, workspace, origin, remembered):
    (article,) = made_up("a.test")
    (first,) = add(workspace, [article], origin, requested_url=article.url if remembered else None)
    newssift.forget(origin=origin, workspace=workspace)
    with workspace.db.read() as connection:
        known = connection.execute(select(links.c.key, links.c.article_id)).all()
    assert known == [(link_key(article.url), first)] * remembered
    assert add(workspace, [article], "again.csv") == [first + 1]


def test_a_mistyped_origin_is_answered_with_the_real_ones(workspace, cli):
    add(workspace, made_up("a.test"), origin="Fake.csv")
    result = cli("forget", "--origin", "data/fake.csv", "--yes")
    assert result.exit_code == 1 and "There are: Fake.csv" in result.output and rows(workspace)
