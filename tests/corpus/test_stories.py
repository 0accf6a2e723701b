"""Excerpts and light rewrites join their story, and other reports of the event do not."""

from random import Random

import pytest
from support import add, rows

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


def test_reports_that_share_only_quotations_stay_apart(workspace):
    assert joined(workspace, same_quotations) == 0


def test_a_third_in_common_within_one_site_is_only_boilerplate(workspace):
    assert joined(workspace, excerpt, site="a.test") == 0
