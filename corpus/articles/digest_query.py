"""Chooses a digest's stories: those most about its topic and most widely carried, a few from each site."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import batched
from math import log2
from typing import Any

from sqlalchemy import Connection, select

from corpus.articles.full_text import parse_search
from corpus.articles.search import Filters, Row, matching_ids, rows_by_id
from corpus.db.views import scored_articles

COLUMNS = ("id", "story_id", "url", "site", "title", "authors", "text", "published_at")
# These bound the time in a large corpus. The newest matches are ranked by their titles and copies,
# and the best of them by their texts too.
MAX_MATCHES, MAX_TOPIC_MATCHES, TEXTS_READ = 15_000, 5000, 200
TITLE_WEIGHT = 3  # mentions in the text add less than 1, so a headline on the topic outranks any number
TYPICAL_CHARACTERS = 4000

_view = scored_articles.c


class _Topic:
    """A search's words, for telling how much a text is about them."""

    def __init__(self, words: str | None) -> None:
        self._terms = [
            re.compile(
                "|".join(_fold(p.words).replace(" ", r"\W+") + r"\b" * (not p.is_prefix) for p in group)
            )
            for group in (parse_search(words).wanted if words else ())
        ]

    def relevance(self, title: str, text: str = "") -> float:
        if not self._terms:
            return 1
        title, text = _fold(title), _fold(text[: 5 * TYPICAL_CHARACTERS])
        half = 2 + 2 * len(text) / TYPICAL_CHARACTERS  # mentions saturate, as in BM25
        counts = [(_count(term, title), _count(term, text)) for term in self._terms]
        return sum(TITLE_WEIGHT * bool(titled) + n / (n + half) for titled, n in counts) / len(counts)


def _fold(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))


def _count(term: re.Pattern[str], text: str) -> int:
    # A pattern that starts with \b is searched for several times more slowly.
    return sum(not text[found.start() - 1 : found.start()].isalnum() for found in term.finditer(text))


def _rank(relevance: float, reputable_sites: int) -> float:
    return relevance * (1 + log2(1 + reputable_sites) / 4)


def digest_rows(
    connection: Connection,
    filters: Filters,
    limit: int,
    per_site: int,
    left_out: Collection[tuple[int, int]] = (),
) -> list[Row]:
    """A copy of each of the best stories, best first, with the number of `reputable_sites` that carry it.

    `left_out` has pairs of a story and an article. An article's story changes when it is rewritten.
    """
    topic, stories = _Topic(filters.words), _matches_by_story(connection, filters)
    old_stories, old_articles = ({pair[n] for pair in left_out} for n in (0, 1))

    def first_rank(copies: list[Any]) -> float:
        sites = {copy.site for copy in copies if copy.site_label == "reputable"}
        return _rank(topic.relevance(copies[0].title if filters.words else ""), len(sites))

    fresh = (
        c
        for story, c in stories.items()
        if story not in old_stories and old_articles.isdisjoint(x.id for x in c)
    )
    chosen: list[Row] = []
    taken: Counter[str] = Counter()
    ranked = sorted(fresh, key=first_rank, reverse=True)
    with_room = (copies for copies in ranked if any(taken[copy.site] < per_site for copy in copies))
    for batch in batched(with_room, TEXTS_READ):
        rows = _story_rows(connection, [copies[0].id for copies in batch], filters)
        ranks = {
            row["id"]: _rank(topic.relevance(row["title"], row["text"]), row["reputable_sites"])
            for row in rows
        }
        for row in sorted(rows, key=lambda row: ranks[row["id"]], reverse=True):
            copies = [copy for copy in stories[row["story_id"]] if taken[copy.site] < per_site]
            if copies and len(chosen) < limit:
                # A reputable site's copy, else one that a person kept, else the first.
                best = min(
                    copies,
                    key=lambda c: (c.site_label != "reputable", c.label_source != "review", c.published_at),
                )
                taken[best.site] += 1
                chosen.append(
                    row if best.id == row["id"] else row | rows_by_id(connection, [best.id], COLUMNS)[0]
                )
        if len(chosen) == limit:
            break
    return chosen


def still_matching(connection: Connection, filters: Filters, ids: Sequence[int]) -> list[Row]:
    """Those of these articles that still belong in the digest, whatever their age."""
    matches = matching_ids(connection, replace(filters, words=None, since=None, until=None))
    found = [i for some in batched(ids, 5000) for i in connection.scalars(matches.where(_view.id.in_(some)))]
    return _story_rows(connection, sorted(found), filters)


def _matches_by_story(connection: Connection, filters: Filters) -> dict[int, list[Any]]:
    """Newest first."""
    names = [
        "story_id",
        "site",
        "site_label",
        "label_source",
        "published_at",
        *["title"] * bool(filters.words),
    ]
    matches = matching_ids(connection, filters)
    id_ = matches.selected_columns[0]
    newest = [id_.desc()] if filters.words else [_view.published_at.desc()]
    query = matches.with_only_columns(id_.label("id"), *_view[*names]).where(_view.url.is_not(None))
    query = query.order_by(*newest).limit(MAX_TOPIC_MATCHES if filters.words else MAX_MATCHES)
    stories: dict[int, list[Any]] = defaultdict(list)
    for row in sorted(connection.execute(query), key=lambda row: row.published_at, reverse=True):
        stories[row.story_id].append(row)
    return stories


def _story_rows(connection: Connection, ids: Sequence[int], filters: Filters) -> list[Row]:
    """These articles, less those of which a person dropped a copy."""
    rows = rows_by_id(connection, ids, COLUMNS)
    copies = select(_view.story_id, _view.site, _view.site_label, _view.label_source, _view.decision)
    sites: dict[int, set[str]] = defaultdict(set)
    dropped = set()
    for some in batched((row["story_id"] for row in rows), 5000):
        for copy in connection.execute(copies.where(_view.story_id.in_(some))):
            if copy.site_label == "reputable":
                sites[copy.story_id].add(copy.site)
            if (copy.label_source, copy.decision, filters.decision) == ("review", "drop", "keep"):
                dropped.add(copy.story_id)
    kept = (row for row in rows if row["story_id"] not in dropped)
    return [row | {"reputable_sites": len(sites[row["story_id"]])} for row in kept]
