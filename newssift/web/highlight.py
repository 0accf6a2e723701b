"""Cuts text into pieces for templates to mark: the evidence for a score, and what a revision changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from classifier.scoring.scorer import Scorer
from corpus.records import Article
from corpus.utils.text import UNSPACED_SCRIPTS

MARKED_TERMS = 24  # more would make the text hard to read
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
    evidence = scorer.evidence(article)[:MARKED_TERMS] if scorer else []
    is_long = len(lines) > RATED_PARAGRAPHS
    rated = replace(article, text="\n".join(lines[:RATED_PARAGRAPHS])) if is_long else article
    ratings = dict(zip(rated.text.split("\n"), scorer.rate_paragraphs(rated), strict=True)) if scorer else {}
    title, *marked = highlight([article.title, *lines], evidence)
    paragraphs = [Paragraph(pieces, ratings.get(line)) for line, pieces in zip(lines, marked, strict=True)]
    return Reading(scorer.model_id if scorer else None, title, paragraphs)


def highlight(lines: Sequence[str], evidence: Sequence[tuple[str, float]]) -> list[list[Piece]]:
    """Marks whole words in any letter case. Where terms overlap, the longest wins."""
    terms = sorted((term for term in evidence if term[0]), key=lambda term: -len(term[0]))
    either = "|".join(f"({re.escape(phrase)})" for phrase, _ in terms) or "(?!)"
    pattern = re.compile(f"(?<!{_SPACED_LETTER})(?:{either})(?!{_SPACED_LETTER})", re.IGNORECASE)

    def pieces(line: str) -> Iterator[Piece]:
        done = 0
        for found in pattern.finditer(line):
            _, weight = terms[(found.lastindex or 1) - 1]
            yield Piece(line[done : found.start()])
            yield Piece(found[0], "fake" if weight > 0 else "reputable")
            done = found.end()
        yield Piece(line[done:])

    return [list(pieces(line)) for line in lines]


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
