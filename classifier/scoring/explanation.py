"""Says in words what weighed most in a score."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from classifier.features.groups import FeatureGroup
from classifier.features.hashing import HASH_BITS
from classifier.features.tokens import content_word
from classifier.scoring.model import Prediction

MAIN_TERMS = 5  # in a reason, for the side that the score leans to
OTHER_TERMS = 2
STYLE_LOG_ODDS = 0.7  # a habit of style is named when it doubles the odds
_WORD_VIEWS = ("token", "word", "content word")
_GRAMMAR_VIEWS = ("part of speech", "mood", "stop word")
_ADDRESS_PARTS = {"http", "https", "www", "com", "org", "html"}  # like stop words, they tell a reader nothing
_SIDES = {1: "fake sites", -1: "reputable outlets"}
_HABITS = {
    ("title", "shape"): "the headline's capitals and punctuation",
    ("text", "suffix"): "its sentence patterns",
    ("text", "masked"): "its turns of phrase",
    ("narration", "masked"): "its turns of phrase",
    ("opening", "masked"): "the way it opens",
    ("ending", "masked"): "the way it ends",
}


def reason(prediction: Prediction) -> str:
    side = 1 if prediction.log_odds > 0 else -1
    sentences = []
    for sign, count in ((side, MAIN_TERMS), (-side, OTHER_TERMS)):
        points = [_quoted(*term) for term in islice(_top_terms(prediction, sign), count)]
        if points := points + _habit(prediction, sign):
            sentences.append(f"Like {_SIDES[sign]}: {', '.join(points)}.")
    return " ".join(sentences) or "None of its words weighs either way."


def top_terms(prediction: Prediction, count: int) -> list[tuple[str, float]]:
    """Up to `count` terms for each side, weightiest first, with what each adds to the log odds."""
    found = [term for sign in _SIDES for term in islice(_top_terms(prediction, sign), count)]
    return sorted(
        ((phrase, contribution) for phrase, contribution, _ in found), key=lambda term: -abs(term[1])
    )


def _top_terms(prediction: Prediction, sign: int) -> Iterator[tuple[str, float, FeatureGroup]]:
    groups = prediction.terms.groups
    readable = np.array([group.view in _WORD_VIEWS + _GRAMMAR_VIEWS for group in groups])
    places = (readable[prediction.keys >> HASH_BITS] & (sign * prediction.contributions > 0)).nonzero()[0]
    named = set(_ADDRESS_PARTS)
    for place in places[np.argsort(-sign * prediction.contributions[places])]:
        key = int(prediction.keys[place])
        group, tokens = groups[key >> HASH_BITS], prediction.terms.spell(key)
        if group.view in _GRAMMAR_VIEWS:
            yield " + ".join(tokens), float(prediction.contributions[place]), group
            continue
        words = {content_word(token) for token in tokens if len(token) > 1 or not token.isascii()} - {""}
        if words and not words & named and all(token[0].isalnum() for token in tokens):
            named |= words
            yield " ".join(tokens), float(prediction.contributions[place]), group


def _quoted(phrase: str, _: float, group: FeatureGroup) -> str:
    return phrase if group.view in ("part of speech", "mood") else f"“{phrase}”"


def _habit(prediction: Prediction, sign: int) -> list[str]:
    group_log_odds = zip((sign * prediction.group_log_odds).tolist(), prediction.terms.groups, strict=True)
    habits = [(log_odds, _HABITS[group[:2]]) for log_odds, group in group_log_odds if group[:2] in _HABITS]
    log_odds, habit = max(habits, default=(0, ""))
    return [habit] if log_odds >= STYLE_LOG_ODDS else []
