from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import add, rows

from corpus.errors import NewssiftError
from corpus.records import Article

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
