"""Cuts text into pieces for templates to mark: the evidence for a score, and what a revision changed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from math import exp
from typing import NamedTuple

from classifier.features.cleaning import QUOTATION
from classifier.scoring.scorer import Evidence, Scorer
from classifier.transformer.source import EncoderUnavailable
from corpus.records import Article
from corpus.utils.text import UNSPACED_SCRIPTS

RATED_PARAGRAPHS = 200  # a live blog has thousands, and each takes about a millisecond
COMPARED_PARAGRAPHS = 500  # comparing takes time by the square of the length
COMPARED_WORDS = 1500  # of one revision, likewise; further passages are shown as replaced whole
_SPACED_LETTER = rf"[^\W{UNSPACED_SCRIPTS}]"


class Piece(NamedTuple):
    text: str
    mark: str | None = None


class Paragraph(NamedTuple):
    pieces: list[Piece]
    rating: int | None


class Reading(NamedTuple):
    model_id: int | None  # None if no model has read it
    title: list[Piece]
    paragraphs: list[Paragraph]


def read(article: Article, scorer: Scorer | None) -> Reading:
    """The article with its evidence marked `fake` or `reputable`, and its paragraphs rated."""
    lines = [line for line in article.text.split("\n") if line.strip()]
    evidence, ratings, model_id = Evidence(0, {}, {}), {}, None
    if scorer:
        is_long = len(lines) > RATED_PARAGRAPHS
        rated = replace(article, text="\n".join(lines[:RATED_PARAGRAPHS])) if is_long else article
        with suppress(EncoderUnavailable):  # the text can still be read
            ratings = dict(zip(rated.text.split("\n"), scorer.rate_paragraphs(rated), strict=True))
            evidence, model_id = scorer.evidence(article), scorer.model_id
    title, *marked = highlight(article.title, lines, evidence)
    paragraphs = [Paragraph(pieces, ratings.get(line)) for line, pieces in zip(lines, marked, strict=True)]
    return Reading(model_id, title, paragraphs)


def highlight(title: str, lines: Sequence[str], evidence: Evidence) -> list[list[Piece]]:
    """The title and each line. Marks against the score are few enough for their share to agree with it."""
    found = [*_occurrences([title], evidence.title, False), *_occurrences(lines, evidence.text, True)]
    lean = 1 if evidence.log_odds > 0 else -1
    weights = [lean * weight for line in found for _, _, weight in line]
    allowed = int(sum(weight > 0 for weight in weights) * exp(-abs(evidence.log_odds)))
    against = sorted(weight for weight in weights if weight < 0)
    cut = against[allowed] if allowed < len(against) else 0

    def pieces(line: str, occurrences: list[tuple[int, int, float]]) -> Iterator[Piece]:
        done = 0
        for start, end, weight in occurrences:
            if not cut <= lean * weight <= 0:
                yield Piece(line[done:start])
                yield Piece(line[start:end], "fake" if weight > 0 else "reputable")
                done = end
        yield Piece(line[done:])

    return [list(each) for each in map(pieces, [title, *lines], found, strict=True)]


def _occurrences(
    lines: Sequence[str], weights: dict[str, float], skip_quotations: bool
) -> list[list[tuple[int, int, float]]]:
    """Of whole words, spelled alike. Where phrases overlap, the longest wins."""
    either = "|".join(map(_whole, sorted(filter(None, weights), key=len, reverse=True))) or "(?!)"
    pattern = re.compile(f"{QUOTATION.pattern}|({either})" if skip_quotations else f"({either})")
    return [
        [(*each.span(), weights[each[1]]) for each in pattern.finditer(line) if each[1]] for line in lines
    ]


def _whole(phrase: str) -> str:
    escaped = re.escape(phrase)
    return f"(?<!{_SPACED_LETTER}){escaped}(?!{_SPACED_LETTER})" if phrase[0].isalnum() else escaped


def changes(old: str, new: str) -> list[list[Piece]]:
    """The passages that differ, with their words marked `removed` or `added`."""
    before, after = (text.split("\n", COMPARED_PARAGRAPHS) for text in (old, new))
    passages, compared = [], 0
    for removed, added in _runs(before, after):
        if removed != added:
            was, now = " ".join(removed).split(), " ".join(added).split()
            compared += len(was) + len(now)
            runs = _runs(was, now) if compared <= COMPARED_WORDS else [(was, now)]
            passages.append([piece for run in runs for piece in _marked(*run)])
    return passages


def _marked(was: list[str], now: list[str]) -> list[Piece]:
    marks = [(now, None)] if was == now else [(was, "removed"), (now, "added")]
    return [Piece(" ".join(words), mark) for words, mark in marks if words]


def _runs(old: list[str], new: list[str]) -> list[tuple[list[str], list[str]]]:
    return [(old[a:b], new[c:d]) for _, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()]
