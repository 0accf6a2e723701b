"""Views of a text that need a tagger or a lexicon. Each library here carries its own data."""

from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from nltk.stem import SnowballStemmer
lazy from simplemma import lemmatize
lazy from textblob.en import parser
lazy from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from classifier.features.tokens import content_word, stop_word, word

_MOODS = ("very negative", "negative", "neutral", "positive", "very positive")
_MOOD_BOUNDS = (-0.5, -0.05, 0.05, 0.5)  # VADER's authors call a compound score within 0.05 neutral
_LONGEST_SENTENCE = 80  # tokens; VADER's time grows with the square of a sentence's length
# Penn Treebank tags, in words that can stand in a reason.
_TAG_NAMES = {
    "CC": "conjunction", "CD": "number", "DT": "determiner", "EX": "there", "IN": "preposition",
    "JJ": "adjective", "JJR": "comparative", "JJS": "superlative", "MD": "modal verb", "NN": "noun",
    "NNS": "plural noun", "NNP": "name", "PR": "pronoun", "PRP$": "possessive", "RB": "adverb",
    "RP": "particle", "TO": "to", "UH": "interjection", "VB": "verb", "VBD": "past-tense verb",
    "VBG": "-ing verb", "VBN": "past participle", "VBP": "present-tense verb", "VBZ": "present-tense verb",
    "W": "wh-word",
}  # fmt: skip

stem: Callable[[str], str] = lru_cache(maxsize=100_000)(SnowballStemmer("english").stem)


def parts_of_speech(tokens: list[str]) -> list[str]:
    names = []
    for sentence in _sentences(tokens):
        tagged = parser.find_tags(sentence)
        names += [_tag_name(tag) if token[0].isalnum() else token for token, tag in tagged]
        names.append("end of sentence")
    return names


def moods(tokens: list[str]) -> list[str]:
    """By sentence, since VADER saturates on a whole article."""
    scores = (_sentiment()(" ".join(sentence))["compound"] for sentence in _sentences(tokens))
    return [f"{_MOODS[bisect(_MOOD_BOUNDS, score)]} sentences" for score in scores]


def lemmas(tokens: list[str]) -> list[str]:
    return [lemmatize(word(token), lang="en") for token in tokens]


def _sentences(tokens: list[str]) -> Iterator[list[str]]:
    sentence: list[str] = []
    for token in tokens:
        if token != "\n":
            sentence.append(token)
        is_initial = token == "." and len(sentence) > 1 and len(sentence[-2]) <= 2 and sentence[-2].istitle()
        if sentence and ((token in "\n.!?" and not is_initial) or len(sentence) == _LONGEST_SENTENCE):
            yield sentence
            sentence = []
    if sentence:
        yield sentence


@cache
def _tag_name(tag: str) -> str:
    return next((_TAG_NAMES[tag[:n]] for n in range(len(tag), 0, -1) if tag[:n] in _TAG_NAMES), "other word")


@cache
def _sentiment() -> Callable[[str], dict[str, float]]:
    return SentimentIntensityAnalyzer().polarity_scores  # type: ignore[no-any-return]


TOKEN_TRANSFORMS: dict[str, Callable[[list[str]], list[str]]] = {
    "part of speech": parts_of_speech,
    "mood": moods,
    "stop word": lambda tokens: list(filter(None, map(stop_word, tokens))),
    "content word": lambda tokens: list(filter(None, map(content_word, tokens))),
    "stem": lambda tokens: [stem(word(token)) for token in tokens],
    "lemma": lemmas,
}
