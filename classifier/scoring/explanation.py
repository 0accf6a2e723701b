"""Says in words what weighed most in a score, and which words to mark."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from classifier.features.groups import FeatureGroup
from classifier.features.hashing import HASH_BITS
from classifier.features.tokens import content_word, word
from classifier.scoring.model import Prediction

MAIN_TERMS = 5  # in a reason, for the side that the score leans to
OTHER_TERMS = 2
CLEAR_LOG_ODDS = 1.5  # past this, a reason names nothing for the other side
STYLE_LOG_ODDS = 0.7  # a habit of style is named when it doubles the odds
STEM_LETTERS = 4  # words that begin alike are named once
BREADTH = 0.8  # a term is ranked by its weight, times this power of the share of articles that use it
_WORD_VIEWS = ("token", "word", "content word")
_GRAMMAR_VIEWS = ("part of speech", "mood", "stop word")
# Parts of web addresses and of hyphenated words. Like stop words, they tell a reader nothing.
_FRAGMENTS = {"http", "https", "www", "com", "org", "html", "anti", "co", "ex", "non", "pre", "pro", "re"}
_SIDES = {1: "fake sites", -1: "reputable outlets"}
_SIGNS = {"!": "exclamation marks", "?": "questions", "you": "“you”"}
_HABITS = {
    ("title", "shape"): "the headline's capitals and punctuation",
    ("title", "masked"): "the headline's wording",
    ("text", "suffix"): "its sentence patterns",
    ("text", "masked"): "its turns of phrase",
    ("narration", "masked"): "its turns of phrase",
    ("opening", "masked"): "the way it opens",
    ("ending", "masked"): "the way it ends",
}
_ENCODED = "its manner as a whole"


class Term(NamedTuple):
    phrase: str  # as the article spells it
    weight: float  # what it adds to the log odds
    group: FeatureGroup


def reason(prediction: Prediction, site: str | None) -> str:
    side = 1 if prediction.log_odds > 0 else -1
    sides = [(side, MAIN_TERMS), (-side, OTHER_TERMS)][
        : 1 if abs(prediction.log_odds) > CLEAR_LOG_ODDS else 2
    ]
    sentences: list[str] = []
    named: set[str] = set()  # so that no word stands on both sides
    for sign, count in sides:
        points = [
            *map(_quoted, islice(_top_terms(prediction, sign, site, named), count)),
            *_habit(prediction, sign),
        ]
        if not points:
            break
        sentences.append(f"Like {_SIDES[sign]}: {', '.join(points)}.")
    return " ".join(sentences) or "None of its words weighs much that way."


def top_terms(
    prediction: Prediction, count: int, site: str | None = None, in_title: bool | None = None
) -> list[Term]:
    """Up to `count` for each side, the highest ranked first: of the title, of the text, or of both."""
    side = 1 if prediction.log_odds > 0 else -1
    named: set[str] = set()
    return [
        term
        for sign in (side, -side)
        for term in islice(_top_terms(prediction, sign, site, named, in_title), count)
    ]


def _top_terms(
    prediction: Prediction, sign: int, site: str | None, named: set[str], in_title: bool | None = None
) -> Iterator[Term]:
    groups, weights = prediction.terms.groups, sign * prediction.contributions
    readable = np.array(
        [
            each.view in _WORD_VIEWS + _GRAMMAR_VIEWS and in_title in (None, each.part == "title")
            for each in groups
        ]
    )
    places = (readable[prediction.keys >> HASH_BITS] & (weights > 0)).nonzero()[0]
    # A rare word weighs much, by the chance of a few articles. A reader knows the side's common ones.
    ranks = weights[places] * np.exp(prediction.idf[places] * -BREADTH)
    for place in places[np.argsort(-ranks)]:
        key = int(prediction.keys[place])
        group, tokens = groups[key >> HASH_BITS], prediction.terms.spell(key)
        if group.view in _GRAMMAR_VIEWS:
            yield Term(" + ".join(tokens), float(prediction.contributions[place]), group)
            continue
        words = _words_worth_naming(tokens, group, site)
        if (stems := {each.removesuffix("s")[:STEM_LETTERS] for each in words}) and not stems & named:
            named |= stems
            yield Term(" ".join(tokens), float(prediction.contributions[place]), group)


def _words_worth_naming(tokens: list[str], group: FeatureGroup, site: str | None) -> set[str]:
    """None, if the phrase would tell a reader nothing of how the article is written."""
    if len(tokens) == 1 and tokens[0] in _SIGNS:
        return set(tokens)
    for token in tokens:
        is_name = group.part != "title" and token.istitle() and len(token) > 1
        bare = word(token).partition("'")[0]
        is_own_name = not token.islower() and (bare if len(bare) > 2 else f".{bare}.") in f".{site or ''}"
        if is_name or is_own_name or not token[0].isalnum() or bare in _FRAGMENTS:
            return set()
    return {content_word(token) for token in tokens if len(token) > 1 or not token.isascii()} - {""}


def _quoted(term: Term) -> str:
    is_plain = term.group.view in ("part of speech", "mood")
    return term.phrase if is_plain else _SIGNS.get(term.phrase, f"“{term.phrase}”")


def _habit(prediction: Prediction, sign: int) -> list[str]:
    group_log_odds = zip((sign * prediction.group_log_odds).tolist(), prediction.terms.groups, strict=True)
    habits = [(log_odds, _HABITS[group[:2]]) for log_odds, group in group_log_odds if group[:2] in _HABITS]
    log_odds, habit = max([*habits, (sign * prediction.vector_log_odds, _ENCODED)])
    return [habit] if log_odds >= STYLE_LOG_ODDS else []
