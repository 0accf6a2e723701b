"""How a text becomes terms, and what is taken out first."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.features.cleaning import (
    HEAD_CHARACTERS,
    TAIL_CHARACTERS,
    clip,
    name_pattern,
    without_credits,
    without_site_boilerplate,
)
from classifier.features.groups import FeatureGroup
from classifier.features.hashing import TermCounts
from classifier.features.linguistic import TOKEN_TRANSFORMS as LINGUISTIC_VIEWS
from classifier.features.tokens import tokenize, views_of
from classifier.kinds import KINDS
from corpus.records import Article

BODY = "The council met on Monday and agreed, after a long debate, to mend the old bridge. " * 3


def counted(text, group):
    terms = TermCounts("", text, [group])
    return {
        " ".join(terms.spell(int(key))): count for key, count in zip(terms.keys, terms.counts, strict=True)
    }


def test_tokens_keep_stop_words_punctuation_and_contractions():
    assert tokenize("They don’t, NEVER!\nमौसम 北京") == [
        "They",
        "don’t",
        ",",
        "NEVER",
        "!",
        "\n",
        "मौसम",
        "北",
        "京",
    ]


def test_unseen_marks_split_no_word():
    words = FeatureGroup("text", "word")
    assert counted("\ufeffThe coun\xadcil \xad \u200bmet", words) == counted("The council met", words)


def test_ngrams_are_counted_in_order_and_without_regard_to_case():
    assert counted("Deep state deep state", FeatureGroup("text", "word", (2,))) == {
        "Deep state": 2,
        "state deep": 1,
    }


def test_keys_never_change_since_stored_models_depend_on_them():
    released = """text token 1, text word 2, text masked 3, text suffix 2, title word 1, title shape 123,
        opening masked 12, ending masked 12, text masked 2, text skeleton 12, text characters 4"""
    groups = [
        FeatureGroup(part, view, tuple(map(int, sizes)))
        for part, view, sizes in map(str.split, released.split(","))
    ]
    keys = TermCounts("A Title!", "They don’t say 12 THINGS, Ann said.", groups).keys
    assert (len(keys), int(keys.sum())) == (136, 122807021093)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('"This is a total disgrace, folks," she said.', "she said"),
        (
            "He said: “It was all planned from the start.\n“And nobody will ever admit to it.” Few agree.",
            "He said Few agree",
        ),
        ("Sie sagte: „Das war von Anfang an geplant“, und ging.", "Sie sagte und ging"),
        (
            'The "experts" sold a 12" pipe and called it a "fix" again.',
            "The experts sold a 12 pipe and called it fix again",
        ),
    ],
)
def test_narration_leaves_out_quoted_speech_but_not_scare_quotes(text, kept):
    assert set(filter(str.isalnum, counted(text, FeatureGroup("narration", "token")))) == set(kept.split())


@pytest.mark.parametrize(
    ("site", "left"),
    [
        ("edition.cnn.com", "Edition: , CBS, USA Today in the USA"),
        ("cbsnews.com", "Edition: CNN, , USA Today in the USA"),
        ("usatoday.com", "Edition: CNN, CBS,  in the USA"),
    ],
)
def test_an_outlet_s_name_comes_from_its_registered_domain(site, left):
    assert name_pattern(site).sub("", "Edition: CNN, CBS, USA Today in the USA") == left


def test_names_and_numbers_are_masked_but_capitalised_stop_words_are_not():
    assert [views_of(token).masked for token in tokenize("The FBI told Smith 12 times")] == [
        "the",
        "XX",
        "told",
        "Xx",
        "9",
        "times",
    ]


def test_the_grammar_model_sees_parts_of_speech_and_moods_instead_of_words():
    tokens = tokenize("The dog barked. I hate this terrible disaster!")
    assert LINGUISTIC_VIEWS["part of speech"](tokens)[:2] == ["determiner", "noun"]
    assert LINGUISTIC_VIEWS["mood"](tokens) == ["neutral sentences", "very negative sentences"]


@given(st.text(st.characters(), max_size=200), st.text(st.characters(), max_size=400))
def test_any_text_gives_sorted_distinct_terms(title, text):
    terms = TermCounts(title, without_credits(clip(text)), KINDS["ensemble"].groups + KINDS["grammar"].groups)
    assert terms.keys.tolist() == sorted(set(terms.keys.tolist()))


def test_clipping_keeps_both_ends_and_ignores_how_lines_end():
    clipped = clip("first " + "middle " * 100_000 + "last")
    assert clipped.startswith("first") and clipped.endswith("last")
    assert len(clipped) <= HEAD_CHARACTERS + TAIL_CHARACTERS + 1
    assert clip(" one \r\n\r\ntwo\n") == "one\ntwo"


@pytest.mark.parametrize(
    "text",
    [
        f"WASHINGTON (Reuters) - {BODY}",
        f"CHAPEL HILL, N.C. (Market Wire) — {BODY}",
        f"(Natural Times) {BODY}",
        f"LONDON — {BODY}",
        f"By Ann Lee and Bo O'Neil\n{BODY}",
        f"{BODY}\n(Reporting by Ann Lee; Editing by Bo Li)",
        f"Photo\n{BODY}\nAP Photo/Ann Lee",
        f"Photo illustration by Ann Lee. Image credit: Bo Li\n{BODY}",
        f"Ann Lee/AFP via Getty Images\n{BODY}\nREUTERS/Bo Li/File Photo",
    ],
)
def test_datelines_bylines_and_picture_credits_are_taken_out(text):
    assert without_credits(text) == BODY


@pytest.mark.parametrize(
    "opening",
    [
        "By Monday, it was over.",
        "BREAKING — it is over.",
        "NASA (the agency) said so.",
        "Photos of the Getty museum lifted stocks.",
        "Images (old ones) show it.",
    ],
)
def test_ordinary_openings_stay(opening):
    assert without_credits(opening) == opening


@pytest.mark.parametrize("credit", ["(Photo: Ann Lee, The Planet)", "Ann Lee | Getty Images"])
def test_a_caption_loses_only_its_credit(credit):
    assert without_credits(f"The bridge on Monday. {credit}") == "The bridge on Monday."


def test_a_site_loses_the_initials_that_begin_its_name():
    (tidied,) = without_site_boilerplate([Article("", "XYZ asked the FBI.", site="xyznews.test")])
    assert tidied.text == " asked the FBI."


def test_the_agency_of_the_dateline_is_taken_out_of_the_body_too():
    assert "Reuters" not in without_credits("PARIS (Reuters) - A source told Reuters so.")


def test_a_site_loses_its_own_name_and_its_standing_lines():
    articles = [
        Article(
            f"News {n} | Daily Planet", f"{n} told the DailyPlanet.com of a planet. {BODY}\nSubscribe now!"
        )
        for n in range(4)
    ]
    tidied = without_site_boilerplate([replace(a, site="dailyplanet.com") for a in articles])[0]
    assert (tidied.title, tidied.text) == ("News 0 | ", f"0 told the  of a planet. {BODY}")


def test_a_template_is_never_stripped_much():
    articles = [Article("", f"Widget {n} market.\n{BODY}", site="spam.test") for n in range(4)]
    assert without_site_boilerplate(articles) == articles


@given(st.text() | st.text("aé́ '’.\n\t真क़ि9" + "x" * 20, max_size=120))
def test_counting_by_pieces_gives_the_tokens_of_the_whole_text(text):
    terms, tokens = TermCounts("", text, [FeatureGroup("text", "token", (1, 2))]), tokenize(text)
    counted = {
        tuple(terms.spell(int(key))): count for key, count in zip(terms.keys, terms.counts, strict=True)
    }
    assert counted == Counter([*zip(tokens), *pairwise(tokens)])
