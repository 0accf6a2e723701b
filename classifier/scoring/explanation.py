"""Says in words what weighed most in a score, and which words to mark."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from classifier.features.groups import FeatureGroup
from classifier.features.hashing import HASH_BITS
from classifier.features.tokens import content_word
from classifier.scoring.model import Prediction
from corpus.records import Article
from corpus.utils.text import UNSPACED_SCRIPTS

MAIN_TERMS = 5  # in a reason, for the side that the score leans to
OTHER_TERMS = 2
CLEAR_LOG_ODDS = 1.5  # past this, a reason names nothing for the other side
STYLE_LOG_ODDS = 0.7  # a habit of style is named when it doubles the odds
STEM_LETTERS = 4  # words that begin alike are named once
BREADTH = 0.8  # a term is ranked by its weight, times this power of the share of articles that use it
SHORTEST_ENGLISH_WORD = 4  # letters; shorter ones, such as "two", "get" and "al", tell a reader nothing
SHORTEST_WORD = 6  # in languages for which we have no stop words, since those are short
LONGEST_ACRONYM = 5
_SYLLABIC_WORD = re.compile("[\u3400-\u9fff\uac00-\ud7af]{2}")  # Han or Hangul, where two make a word
_UNSPACED_GAP = re.compile(f"(?<=[{UNSPACED_SCRIPTS}]) | (?=[{UNSPACED_SCRIPTS}])")
_WORD_VIEWS = ("token", "word", "content word")
_GRAMMAR_VIEWS = ("part of speech", "mood", "stop word")
# Parts of web addresses and of hyphenated words. Like stop words, they tell a reader nothing.
_FRAGMENTS = {"http", "https", "www", "com", "html", "twitter", "anti", "co", "ex", "non", "pre", "pro", "re"}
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
    prominence: float  # the weight, discounted for a rare term; terms are named in this order
    group: FeatureGroup


def reason(prediction: Prediction, article: Article) -> str:
    side = 1 if prediction.log_odds > 0 else -1
    sides = [(side, MAIN_TERMS), (-side, OTHER_TERMS)][
        : 1 if abs(prediction.log_odds) > CLEAR_LOG_ODDS else 2
    ]
    sentences: list[str] = []
    named: set[str] = set()  # so that no word stands on both sides
    for sign, count in sides:
        points = [
            *map(_quoted, islice(_top_terms(prediction, sign, article, named), count)),
            *_habit(prediction, sign),
        ]
        if not points:
            break
        sentences.append(f"Like {_SIDES[sign]}: {', '.join(points)}.")
    return " ".join(sentences) or "None of its words weighs much that way."


def top_terms(
    prediction: Prediction, count: int, article: Article, in_title: bool | None = None
) -> list[Term]:
    """Up to `count` for each side, the highest ranked first: of the title, of the text, or of both."""
    side = 1 if prediction.log_odds > 0 else -1
    named: set[str] = set()
    return [
        term
        for sign in (side, -side)
        for term in islice(_top_terms(prediction, sign, article, named, in_title), count)
    ]


def _top_terms(
    prediction: Prediction, sign: int, article: Article, named: set[str], in_title: bool | None = None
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
    prominences = prediction.contributions * np.exp(prediction.idf * -BREADTH)
    for place in places[np.argsort(-sign * prominences[places])]:
        key = int(prediction.keys[place])
        weight, prominence = float(prediction.contributions[place]), float(prominences[place])
        group, tokens = groups[key >> HASH_BITS], prediction.terms.spell(key)
        if group.view in _GRAMMAR_VIEWS:
            yield Term(" + ".join(tokens), weight, prominence, group)
            continue
        phrase = _UNSPACED_GAP.sub("", " ".join(tokens))
        words = _words_worth_naming(phrase, group, article)
        if (stems := {each.removesuffix("s")[:STEM_LETTERS] for each in words}) and not stems & named:
            named |= stems
            yield Term(phrase, weight, prominence, group)


def _words_worth_naming(phrase: str, group: FeatureGroup, article: Article) -> set[str]:
    """None, if the phrase would tell a reader nothing of how the article is written."""
    if phrase in _SIGNS:
        return {phrase}
    tokens = [token.replace("’", "'").partition("'")[0] for token in phrase.split(" ")]
    if any(not each[:1].isalnum() or each in _FRAGMENTS or _is_name(each, group, article) for each in tokens):
        return set()
    shortest = SHORTEST_ENGLISH_WORD if article.language == "en" else SHORTEST_WORD
    return {each for each in map(content_word, tokens) if len(each) >= shortest or _SYLLABIC_WORD.match(each)}


def _is_name(token: str, group: FeatureGroup, article: Article) -> bool:
    """A headline or a shout puts any word in capitals, so there it depends on how the text spells it."""
    lower = token.lower()
    if token == lower or len(token) == 1:
        return False
    if group.part != "title" and not token.isupper():
        return True
    if (lower if len(lower) > 2 else f".{lower}.") in f".{article.site or ''}":
        return True
    is_shout = token.isupper() and len(token) > LONGEST_ACRONYM
    spellings = {token.title()} if is_shout else {token.title(), token}
    return f" {lower}" not in article.text and any(f" {each}" in article.text for each in spellings)


def _quoted(term: Term) -> str:
    is_plain = term.group.view in ("part of speech", "mood")
    return term.phrase if is_plain else _SIGNS.get(term.phrase, f"“{term.phrase}”")


def _habit(prediction: Prediction, sign: int) -> list[str]:
    group_log_odds = zip((sign * prediction.group_log_odds).tolist(), prediction.terms.groups, strict=True)
    habits = [(log_odds, _HABITS[group[:2]]) for log_odds, group in group_log_odds if group[:2] in _HABITS]
    log_odds, habit = max([*habits, (sign * prediction.vector_log_odds, _ENCODED)])
    return [habit] if log_odds >= STYLE_LOG_ODDS else []
