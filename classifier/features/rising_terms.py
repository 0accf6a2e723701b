"""The words that fake sites use far more in their latest period than in those before it."""

import calendar
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from itertools import chain
from math import log
from random import Random

from classifier.features.tokens import content_word, tokenize
from corpus.articles.search import Row
from corpus.trends.timeline import PERIOD_DAYS, Ids, Opening, Timeline
from corpus.utils.dates import now

TERM_COLUMNS = ("term", "stories", "sites", "share", "earlier_share", "reputable_share")
EARLIER_PERIODS = 4
SAMPLE_ARTICLES = 2000  # of each of the three sets
SAMPLE_CHARACTERS = 3_000_000  # shared among them, so a small corpus is read whole
LEAST_STORIES = 3
MOST_STRAYS = 10  # articles after the latest period, each too far from others for any term to rise
LEAST_GROWTH = 2
LEAST_G2 = 10.83  # chi-squared at p = 0.001

# Every period has dates of its own.
_CALENDAR_WORDS = {name.lower() for name in (*calendar.day_name, *calendar.month_name, *calendar.month_abbr)}


@dataclass
class Rising:
    label: str
    start: datetime | None = None  # of the latest period; None if no article has the label and a date
    end: datetime | None = None
    stories: int = 0  # read in it
    earlier_stories: int = 0
    terms: list[Row] = field(default_factory=list)

    def summary(self) -> str:
        if not self.start or not self.end:
            return f"No dated {self.label} article matches, so no term is rising."
        period = f"from {self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC"
        read = f"stories read: {self.stories:,}, and {self.earlier_stories:,} from the time before"
        return f"{'Terms' if self.terms else 'No term is'} rising on {self.label} sites {period} ({read})."


def find_rising(timeline: Timeline, limit: int | None) -> Rising:
    """The latest period ends with the label's newest article, so that an old corpus has one too."""
    label = timeline.filters.label or "fake"
    if not (dates := timeline.newest_dates(label, now() + timedelta(days=1), MOST_STRAYS + LEAST_STORIES)):
        return Rising(label)
    length = timedelta(days=PERIOD_DAYS[timeline.by])
    spans = zip(dates, dates[LEAST_STORIES - 1 :], strict=False)
    newest = next((last for last, first in spans if last - first < length), dates[0])
    end = newest + timedelta(seconds=1)
    start = end - length
    latest, before = timeline.matches(start, end), timeline.matches(start - EARLIER_PERIODS * length, start)
    samples = [_sample(ids) for ids in (latest[label], before[label], latest["reputable"])]
    characters = SAMPLE_CHARACTERS // max(1, sum(map(len, samples)))
    recent, earlier, reputable = (_Usage(timeline.openings(ids, characters)) for ids in samples)
    # One site's new standing line is no trend, unless there is no other site.
    least_sites = min(2, len(set(recent.sites)))
    terms: list[Row] = []
    for term in _by_growth(recent, earlier):
        if len(terms) == limit:
            break
        if (sites := recent.sites_with(term)) >= least_sites:
            shares = (usage.share(term) for usage in (recent, earlier, reputable))
            terms.append(dict(zip(TERM_COLUMNS, (term, recent.counts[term], sites, *shares), strict=True)))
    return Rising(label, start, newest, recent.stories, earlier.stories, terms)


class _Usage:
    """How many stories have each term. Copies count once, or every word of a viral story would rise."""

    def __init__(self, openings: Sequence[Opening]) -> None:
        distinct = {opening.story_id: opening for opening in openings}.values()
        terms_in = cache(_terms_in)
        self.stories = len(distinct)
        self.sites = [opening.site for opening in distinct]
        self._terms = [
            set(chain.from_iterable(map(terms_in, f"{opening.title} {opening.text}".split())))
            for opening in distinct
        ]
        self.counts = Counter(chain.from_iterable(self._terms))

    def share(self, term: str) -> float | None:
        return self.counts[term] / self.stories if self.stories else None

    def sites_with(self, term: str) -> int:
        return len({site for site, terms in zip(self.sites, self._terms, strict=True) if term in terms})


def _terms_in(piece: str) -> list[str]:
    if "://" in piece or ".com/" in piece or piece.startswith("www."):
        return []
    words = (content_word(token.removesuffix("'s")) for token in tokenize(piece.lower().replace("’", "'")))
    return [word for word in words if len(word) > 1 and "'" not in word and word not in _CALENDAR_WORDS]


def _by_growth(recent: _Usage, earlier: _Usage) -> list[str]:
    """By the log-likelihood ratio, G², as in keyword analysis."""
    ratios = {}
    for term, count in recent.counts.items() if earlier.stories else ():
        before = earlier.counts[term]
        if count >= LEAST_STORIES and count / recent.stories >= LEAST_GROWTH * before / earlier.stories:
            pooled = (count + before) / (recent.stories + earlier.stories)
            sets = (count, recent.stories), (before, earlier.stories)
            ratios[term] = 2 * sum(seen * log(seen / (pooled * size)) for seen, size in sets if seen)
    return sorted(
        (term for term in ratios if ratios[term] >= LEAST_G2), key=lambda term: (-ratios[term], term)
    )


def _sample(ids: Ids) -> Ids:
    return ids[Random(0).sample(range(len(ids)), min(len(ids), SAMPLE_ARTICLES))]
