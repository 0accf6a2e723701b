import json
import os
import subprocess
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import BIN, add, made_up, rows, write_list

import newssift
from corpus.articles.search import Filters, count, search
from corpus.errors import NewssiftError
from corpus.records import Article, Score

TEXTS = {
    "cafe": "Le CAFÉ de Zoë ferme à Besançon.",
    "decomposed": "A cafe\u0301 in Vie\u0323\u0302t Nam.",
    "virus": "COVID-19 cases rose 3.5% to 1,200 in the U.S. on 2020-03-04, CO₂ aside.",
    "quotes": "O’Brien's well-known line: to be or not to be.",
    "plain": "Known well, the new vaccine is a policy of one city. It is not to be had.",
    "plural": "News of vaccines, viruses and taxes reached the cities\u00a0today\u2014late.",
    "verb": "They vaccinated him; see https://example.org/some_page or mail me@example.org <b>now</b>.",
    "scripts": "Привет, МИР. Мой дом. Ελλάδα. हिन्दी समाचार। ❤️love",
}
FOUND = {
    "cafe": "cafe decomposed",
    "Café": "cafe decomposed",
    "ZOE besancon": "cafe",
    "việt": "decomposed",
    "viet": "decomposed",
    "covid-19": "virus",
    "covid": "virus",
    "19": "virus",
    "3.5": "virus",
    "5.3": "",
    "1,200": "virus",
    "U.S.": "virus",
    "2020-03-04": "virus",
    "co": "virus",
    "o'brien": "quotes",
    "brien’s": "quotes",
    "well-known": "quotes",
    "well known": "quotes plain",
    '"to be or not to be"': "quotes",
    "“not to be”": "quotes plain",
    '"be to"': "",
    "the": "virus plain plural",
    "vaccine": "plain plural",
    "vaccines": "plain plural",
    '"vaccine"': "plain",
    "vaccin*": "plain plural verb",
    "virus tax": "plural",
    "policies city": "plain",
    "news": "plural",
    "new": "plain",
    "today late": "plural",
    "covid OR zoë OR absent": "cafe virus",
    "the covid OR taxes": "virus plural",
    "the -vaccine": "virus",
    'the NOT covid -"new vaccine"': "plural",
    "example.org page now": "verb",
    "мир мой": "scripts",
    "мои": "",
    "ελλάδα": "scripts",
    "हिन्दी समाचार": "scripts",
    "love": "scripts",
    "headline zoe": "cafe",
    '"headline le"': "",
    "covid:* & (cases) | ! \\ '": "virus",
}


@pytest.fixture
def stocked(each_database, workspace):
    add(workspace, [Article("Headline", text, site=name) for name, text in TEXTS.items()])
    return workspace


def test_both_databases_find_the_same_words(stocked):
    found = {typed: " ".join(row["site"] for row in rows(stocked, words=typed)) for typed in FOUND}
    assert found == FOUND


def test_the_end_of_a_very_long_article_is_searched_like_its_start(each_database, workspace):
    add(
        workspace, [Article("AppState blog", "And the talks went on. " * 9000 + "At last,\nthe Café closed.")]
    )
    found = {'"last the cafe"': 1, '"the last"': 0, '"he cafe"': 0, 'talks -"the cafe"': 0, "closed": 1}
    assert {typed: len(rows(workspace, words=typed)) for typed in found} == found


def test_a_search_that_cannot_be_made_says_why(stocked):
    for typed, cause in {"-covid": "at least one word", "a*": "3 letters", "tax " * 101: "100 words"}.items():
        with pytest.raises(NewssiftError, match=cause):
            rows(stocked, words=typed)
    assert len(rows(stocked, words="tax " * 100)) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text(st.sampled_from("ab1é \"'-*()&|!:\\^%\0\u0301") | st.characters()))
def test_nothing_typed_is_taken_as_the_databases_own_syntax(stocked, typed):
    try:
        assert len(rows(stocked, words=f"covid {typed}".replace("OR", "or"))) <= 1
    except NewssiftError as error:
        assert "Cannot use the database" not in str(error)


@pytest.fixture
def scored(each_database, workspace):
    write_list(fake=["spam.test"], reputable=["paper.test"])
    workspace.refresh()
    for site, day, probability, verdict in [
        ("spam.test", 2, 0.9, "fake"),
        ("new.test", None, 0.5, "unsure"),
        ("paper.test", 3, 0.1, "reputable"),
        ("paper.test", 2, 0.8, "fake"),
        ("paper.test", None, None, None),
    ]:
        published = day and datetime(2026, 3, day, 18, tzinfo=UTC)
        url = f"https://{site}/{day}"
        article = Article("Title", f"Story of {site} on {day}", url, site, None, "en", published)
        add(workspace, [article], score=Score(probability, verdict, "Why.", 1))
    return workspace


def test_filters_narrow_a_search_and_the_newest_come_first(scored):
    cases = [
        ({}, [3, 4, 1, 5, 2]),
        ({"limit": 2}, [3, 4]),
        ({"site": "https://www.Paper.test/"}, [3, 4, 5]),
        ({"label": "fake"}, [1]),
        ({"verdict": "fake"}, [4, 1]),
        ({"decision": "review"}, [4, 2]),
        ({"min_score": 0.5, "max_score": 0.8}, [4, 2]),
        ({"since": "3 March 2026"}, [3]),
        ({"until": date(2026, 3, 2)}, [4, 1]),
        ({"until": "2026-03-02", "since": "100y"}, [4, 1]),
        ({"until": "2026-03-02 17:00"}, []),
        ({"language": "EN", "origin": "set.csv"}, []),
    ]
    for words in (None, "stories"):
        found = [list(newssift.search(words, workspace=scored, **filters).id) for filters, _ in cases]
        assert found == [ids for _, ids in cases]


def test_pages_follow_on_from_dated_articles_to_undated_ones(scored):
    with scored.db.read() as connection:
        for filters in (Filters(), Filters(words="story")):
            pages = [search(connection, filters, ["id"], 2, offset) for offset in (0, 2, 4, 6)]
            assert [[row["id"] for row in page] for page in pages] == [[3, 4], [1, 5], [2], []]
            assert count(connection, filters) == 5


def test_a_word_to_leave_out_is_not_taken_for_an_option(workspace, cli):
    add(workspace, [Article("Bridge opens", "A fine day."), Article("Bridge falls", "It was a hoax.")])
    said = cli("search", "bridge", "-hoax").output
    assert "Bridge opens" in said and "Bridge falls" not in said


def test_the_command_shows_a_table_or_whole_rows(scored, cli):
    assert "0.90" in cli("search", "story", "spam").output
    assert json.loads(cli("search", "--label", "FAKE", "--format", "jsonl").stdout)["decision"] == "drop"
    assert cli("search", "absent").output == "No article matches.\n"
    assert "“since” must be a date" in cli("search", "--since", "3/4/2026").output
    with pytest.raises(NewssiftError, match="one of: keep, review, drop"):
        newssift.search(decision="delete", workspace=scored)


def test_a_review_settles_the_decision_until_it_is_withdrawn(scored, cli):
    assert cli("review", "http://www.spam.test/2?utm_source=mail", 2, "reputable").exit_code == 0
    assert [row["label_source"] for row in rows(scored, decision="keep")] == ["review"] * 2 + ["list"] * 2
    assert newssift.review(1, None, workspace=scored)[0]["decision"] == "drop"
    assert "There is no article 99" in cli("review", 3, 99, "fake").output
    assert rows(scored)[2]["decision"] == "keep"


def test_results_are_written_whole_in_an_ascii_locale(workspace, folder):
    add(workspace, [replace(made_up("a.test")[0], title="Zürich 東京")])
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    printed = subprocess.check_output([BIN / "newssift", "search", "--format", "csv"], env=environment)
    assert "Zürich 東京" in printed.decode()


@pytest.mark.usefixtures("each_database")
def test_a_repeated_site_means_any_of_them_and_past_reviews_come_last_first(workspace, cli, monkeypatch):
    ids = add(workspace, [made_up(f"{name}.test")[0] for name in "abc"])

    def found(*options):
        return [
            json.loads(line)["id"]
            for line in cli("search", *options, "--format", "jsonl").stdout.splitlines()
        ]

    assert sorted(found("--site", "a.test", "--site", "c.test")) == ids[::2]
    for day, article_id in enumerate([ids[1], ids[0]], 1):
        monkeypatch.setattr("corpus.articles.store.now", lambda day=day: datetime(2030, 1, day, tzinfo=UTC))
        newssift.review(article_id, "fake")
    assert (found("--reviewed"), found("--unreviewed")) == (ids[:2], ids[2:])
    assert "2030-01-02" in cli("search", "--reviewed").stdout and "2030-01-01" in cli("export").stdout
    assert list(newssift.search(reviewed=True, site=["a.test", "b.test"]).reviewed_at.dt.day) == [2, 1]


def test_a_search_that_is_cut_short_says_so(workspace, cli):
    add(workspace, made_up("a.test", count=21))
    with pytest.warns(UserWarning, match="More articles match than these 20"):
        assert newssift.search().attrs["has_more"]
    assert not newssift.search(limit=21).attrs["has_more"]
    assert "--limit shows more" in cli("search").stderr


def test_a_rare_decision_is_found_in_order_beyond_the_newest_articles(workspace, monkeypatch):
    monkeypatch.setattr("corpus.articles.search.NEWEST_TRIED", 2)
    write_list(fake=["a.test"])
    workspace.refresh()
    years = {"a.test": (2021, 2023, 2022), "b.test": (2024, 2025, 2026)}
    for site, own in years.items():
        dated = zip(made_up(site, count=3), own, strict=True)
        add(workspace, [replace(each, published_at=datetime(year, 1, 1, tzinfo=UTC)) for each, year in dated])
    assert list(newssift.search(decision="drop").published_at.dt.year) == [2023, 2022, 2021]
