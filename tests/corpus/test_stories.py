"""Excerpts and light rewrites join their story, and other reports of the event do not."""

from collections import Counter
from itertools import permutations
from random import Random

import pytest
from sqlalchemy import select
from support import add, rows

import newssift
from corpus.db.schema import story_keys
from corpus.records import Article


def words(seed, count=600):
    return [f"word{number}" for number in Random(seed).choices(range(3000), k=count)]


def excerpt(text, seed):
    start = Random(seed).randrange(400)
    return text[start : start + 200]


def credited_excerpt(text, seed):
    return words(seed + 100, 25) + excerpt(text, seed) + words(seed + 200, 25)


def rewrite(text, seed):
    return [f"other{seed}" if place % 10 == 9 else word for place, word in enumerate(text)]


def same_quotations(text, seed):
    return words(seed + 100, 250) + text[100:150] + words(seed + 200, 250) + text[400:440]


def joined(workspace, change, changed_first=False, site="b.test"):
    for seed in range(20):
        pair = [("a.test", words(seed)), (site, change(words(seed), seed))]
        add(
            workspace,
            [Article("", " ".join(text), site=name) for name, text in pair[:: -1 if changed_first else 1]],
        )
    return 40 - len({row["story_id"] for row in rows(workspace)})


@pytest.mark.parametrize("changed_first", [False, True])
@pytest.mark.parametrize("change", [excerpt, credited_excerpt, rewrite])
def test_nine_in_ten_are_matched(workspace, change, changed_first):
    assert joined(workspace, change, changed_first) >= 18


@pytest.mark.usefixtures("each_database")
def test_an_original_joins_its_excerpt_and_its_rewrite_in_any_order(workspace):
    for seed, order in enumerate([*permutations(range(3))] * 2):
        text = words(seed)
        versions = [text, excerpt(text, seed), rewrite(text, seed)]
        add(workspace, [Article("", " ".join(versions[n]), site=f"site{n}.test") for n in order])
    assert sorted(Counter(row["story_id"] for row in rows(workspace)).values()) == [3] * 12
    for n in range(3):
        newssift.forget(site=f"site{n}.test")
    with workspace.db.read() as connection:
        assert not connection.execute(select(story_keys)).all()


@pytest.mark.parametrize("place", [1, 2])
def test_a_round_up_does_not_join_the_stories_that_it_contains(workspace, place):
    texts = [words(1), words(2, 500)]
    texts.insert(place, words(1) + words(2, 500) + words(3))
    ids = add(workspace, [Article("", " ".join(text), site=f"site{n}.test") for n, text in enumerate(texts)])
    assert len({row["story_id"] for row in rows(workspace) if row["id"] != ids[place]}) == 2


def test_reports_that_share_only_quotations_stay_apart(workspace):
    assert joined(workspace, same_quotations) == 0


def test_a_third_in_common_within_one_site_is_only_boilerplate(workspace):
    assert joined(workspace, excerpt, site="a.test") == 0
