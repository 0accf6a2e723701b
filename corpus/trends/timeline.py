"""A search's articles, period by period and label by label."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, case, cast, func, select

from corpus.articles.full_text import all_matches
from corpus.articles.search import Filters, Row, matching_ids
from corpus.db.schema import articles, texts
from corpus.db.views import scored_articles

Period = Literal["day", "week", "month", "year"]
Ids = NDArray[np.int64]

PERIOD_DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 30, "year": 365}
LABELS = ("fake", "reputable", "unlabelled")
ATTENTION_COLUMNS = ("period", "label", "articles", "out_of", "share")
MOST_DAYS, MOST_WEEKS = 45, 53  # that are shown unasked; a longer span goes by months

_view = scored_articles.c
_published = _view.published_at


class Opening(NamedTuple):
    story_id: int
    site: str | None
    title: str
    text: str


class Timeline:
    """Ids come from the database as one string, and are counted here.

    At a million articles, joining a common word's matches to their rows and grouping them takes seconds.
    """

    def __init__(self, connection: Connection, filters: Filters, by: Period | None = None) -> None:
        self.filters, self._connection = filters, connection
        self._filtered = matching_ids(connection, replace(filters, words=None))
        self._with_words: NDArray[np.bool_] | None = None  # by id
        if filters.words:
            matches = all_matches(connection, filters.words).subquery()
            self._with_words = np.zeros((connection.scalar(select(func.max(articles.c.id))) or 0) + 1, bool)
            self._with_words[self._numbers(select(_joined(matches.c[0])))] = True
        self._first, last = self._date(_published), self._date(_published.desc())
        days = (last - self._first).days if self._first and last else 0
        self.by: Period = by or ("day" if days < MOST_DAYS else "week" if days < 7 * MOST_WEEKS else "month")

    def attention(self) -> list[Row]:
        """The share of each label's articles that have the words. Without words, its share of all."""
        rows = []
        for start, found in self._periods():
            for label, ids in found.items():
                out_of = len(ids) if self.filters.words else sum(map(len, found.values()))
                if out_of:
                    count = len(self._matching(ids))
                    values = start.date(), label, count, out_of, count / out_of
                    rows.append(dict(zip(ATTENTION_COLUMNS, values, strict=True)))
        present = {row["label"] for row in rows if row["articles"] or self.filters.words}
        return [row for row in rows if row["label"] in present]

    def caption(self) -> str:
        if self.filters.words:
            return f"The share of each label's articles that have the words, by {self.by}."
        return f"Each label's share of the articles, by {self.by}."

    def undated(self) -> int:
        """How many matches are in no period."""
        return sum(len(self._matching(ids)) for ids in self._by_label(_published.is_(None)).values())

    def newest_dates(self, label: str, before: datetime, limit: int) -> list[datetime]:
        """Of the label's articles, with or without the words."""
        dates = self._where(_view.label == label, _published < before).with_only_columns(_published)
        return list(self._connection.scalars(dates.order_by(_published.desc()).limit(limit)))

    def matches(self, start: datetime, end: datetime) -> dict[str, Ids]:
        return {label: np.sort(self._matching(ids)) for label, ids in self._between(start, end).items()}

    def openings(self, ids: Ids, characters: int) -> list[Opening]:
        query = select(
            *articles.c["story_id", "site"], texts.c.title, func.substr(texts.c.text, 1, characters)
        )
        query = query.join(texts).where(articles.c.id.in_(bindparam("ids", expanding=True)))
        return [
            Opening._make(row)
            for row in self._connection.execute(query.order_by(articles.c.id), {"ids": ids.tolist()})
        ]

    def _periods(self) -> Iterator[tuple[datetime, dict[str, Ids]]]:
        """Those that have articles."""
        moment = self._first
        while moment:
            start = _start_of(moment, self.by)
            end = _start_of(start + timedelta(days=PERIOD_DAYS[self.by] * 1.5), self.by)
            yield start, self._between(start, end)
            moment = self._date(_published, _published >= end)

    def _between(self, start: datetime, end: datetime) -> dict[str, Ids]:
        return self._by_label(_published >= start, _published < end)

    def _by_label(self, *conditions: ColumnElement[bool]) -> dict[str, Ids]:
        found = self._numbers(self._where(*conditions).with_only_columns(_IDS_AND_LABELS))
        ids, places = np.divmod(found, len(LABELS))
        return {label: ids[places == place] for place, label in enumerate(LABELS)}

    def _matching(self, ids: Ids) -> Ids:
        return ids if self._with_words is None else ids[self._with_words[ids]]

    def _date(self, order: ColumnElement[Any], *conditions: ColumnElement[bool]) -> datetime | None:
        dated = self._where(*conditions, _published.is_not(None)).with_only_columns(_published)
        found: datetime | None = self._connection.scalar(dated.order_by(order).limit(1))
        return found

    def _where(self, *conditions: ColumnElement[bool]) -> Select[Any]:
        # Of two bounds on a column, SQLite seeks by the first. The filters' own dates are the wider.
        filters = self._filtered.whereclause
        return select(_view.id).where(*conditions, *([] if filters is None else [filters]))

    def _numbers(self, query: Select[Any]) -> Ids:
        return np.fromstring(self._connection.scalar(query) or "", np.int64, sep=",")


def _joined(numbers: ColumnElement[int]) -> ColumnElement[str]:
    return func.aggregate_strings(cast(numbers, Text), ",")


_IDS_AND_LABELS = _joined(
    _view.id * len(LABELS) + case({"fake": 0, "reputable": 1}, value=_view.label, else_=2)
)


def _start_of(moment: datetime, by: Period) -> datetime:
    day = moment.date()
    starts = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }
    return datetime.combine(starts[by], time(), UTC)
