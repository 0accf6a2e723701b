"""Says in words what weighed most in a score."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from classifier.features.hashing import HASH_BITS, Block
from classifier.features.tokens import content_word
from classifier.scoring.model import Weighing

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
    ("opening", "masked"): "the way it opens",
    ("ending", "masked"): "the way it ends",
}


def reason(weighing: Weighing) -> str:
    side = 1 if weighing.log_odds > 0 else -1
    sentences = []
    for sign, count in ((side, MAIN_TERMS), (-side, OTHER_TERMS)):
        points = [_quoted(*term) for term in islice(_weightiest(weighing, sign), count)]
        if points := points + _habit(weighing, sign):
            sentences.append(f"Like {_SIDES[sign]}: {', '.join(points)}.")
    return " ".join(sentences) or "None of its words weighs either way."


def weightiest_terms(weighing: Weighing, count: int) -> list[tuple[str, float]]:
    """Up to `count` terms for each side, weightiest first, with what each adds to the log odds."""
    found = [term for sign in _SIDES for term in islice(_weightiest(weighing, sign), count)]
    return sorted(((phrase, share) for phrase, share, _ in found), key=lambda term: -abs(term[1]))


def _weightiest(weighing: Weighing, sign: int) -> Iterator[tuple[str, float, Block]]:
    blocks = weighing.terms.blocks
    readable = np.array([block.view in _WORD_VIEWS + _GRAMMAR_VIEWS for block in blocks])
    places = (readable[weighing.keys >> HASH_BITS] & (sign * weighing.shares > 0)).nonzero()[0]
    named = set(_ADDRESS_PARTS)
    for place in places[np.argsort(-sign * weighing.shares[places])]:
        key = int(weighing.keys[place])
        block, tokens = blocks[key >> HASH_BITS], weighing.terms.spell(key)
        if block.view in _GRAMMAR_VIEWS:
            yield " + ".join(tokens), float(weighing.shares[place]), block
            continue
        words = {content_word(token) for token in tokens if len(token) > 1 or not token.isascii()} - {""}
        if words and not words & named and all(token[0].isalnum() for token in tokens):
            named |= words
            yield " ".join(tokens), float(weighing.shares[place]), block


def _quoted(phrase: str, _: float, block: Block) -> str:
    return phrase if block.view in ("part of speech", "mood") else f"“{phrase}”"


def _habit(weighing: Weighing, sign: int) -> list[str]:
    leanings = zip((sign * weighing.leanings).tolist(), weighing.terms.blocks, strict=True)
    habits = [(leaning, _HABITS[block[:2]]) for leaning, block in leanings if block[:2] in _HABITS]
    leaning, habit = max(habits, default=(0, ""))
    return [habit] if leaning >= STYLE_LOG_ODDS else []
