"""What is being said, and by whom first. Each function takes the filters of `search`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack

lazy import pandas as pd

from classifier.features.rising_terms import TERM_COLUMNS, find_rising
from corpus.articles.search import COLUMNS, Row, rows_by_id
from corpus.errors import NewssiftError
from corpus.trends.copying import PAIR_COLUMNS, story_copies, who_copies_whom
from corpus.trends.timeline import ATTENTION_COLUMNS, PERIOD_DAYS, Period, Timeline
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.api.filters import FilterArguments, make_filters
from newssift.api.frames import to_frame
from newssift.api.search import id_or_url, no_such_article


def trends(
    words: str | None = None,
    *,
    by: Period | None = None,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> pd.DataFrame:
    """For each period and label, the share of its articles that have the words.

    Without words, it is the label's share of all the period's articles. `by` is day, week, month or year,
    and by default suits the span. `frame.attrs` has it, and the number of matches that are `undated`.
    """
    with open_timeline(words, filters, by, workspace) as timeline:
        frame = to_frame(timeline.attention(), ATTENTION_COLUMNS)
        frame.attrs.update(by=timeline.by, undated=timeline.undated())
    return frame


def rising_terms(
    words: str | None = None,
    *,
    by: Period | None = None,
    limit: int | None = None,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> pd.DataFrame:
    """The words that fake sites used far more in their latest day, week, month or year than just before.

    The clearest rise is first. `frame.attrs` has the period's `start` and `end`.
    """
    with open_timeline(words, filters, by, workspace) as timeline:
        rising = find_rising(timeline, _checked(limit))
    frame = to_frame(rising.terms, TERM_COLUMNS)
    frame.attrs.update(start=rising.start, end=rising.end)
    return frame


def story(
    article: int | str,
    words: str | None = None,
    *,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> pd.DataFrame:
    """An article, named by id or URL, and its copies: rows of `scored_articles`, in order of publication."""
    return to_frame(story_rows(article, words, filters, COLUMNS, workspace), (*COLUMNS, "hours_later"))


def copying(
    words: str | None = None,
    *,
    limit: int | None = None,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> pd.DataFrame:
    """Who copies whom: pairs of sites, by how many stories one published after the other had them first.

    The words and filters are of the copies, but `site` finds a site on either side.
    """
    return to_frame(copying_rows(words, filters, limit, workspace), PAIR_COLUMNS)


@contextmanager
def open_timeline(
    words: str | None, filters: FilterArguments, by: Period | None, workspace: WorkspaceLike = None
) -> Iterator[Timeline]:
    if by not in (None, *PERIOD_DAYS):
        raise NewssiftError(f"“by” must be one of: {', '.join(PERIOD_DAYS)}.")
    with open_workspace(workspace).db.read() as connection:
        yield Timeline(connection, make_filters(words, filters), by)


def story_rows(
    article: int | str,
    words: str | None,
    filters: FilterArguments,
    columns: Sequence[str],
    workspace: WorkspaceLike = None,
) -> list[Row]:
    with open_workspace(workspace).db.read() as connection:
        named = id_or_url(connection, article)
        found = rows_by_id(connection, [named], ["story_id"]) if isinstance(named, int) else []
        if not found:
            raise no_such_article(article)
        return story_copies(connection, found[0]["story_id"], make_filters(words, filters), columns)


def copying_rows(
    words: str | None, filters: FilterArguments, limit: int | None, workspace: WorkspaceLike = None
) -> list[Row]:
    with open_workspace(workspace).db.read() as connection:
        return who_copies_whom(connection, make_filters(words, filters), _checked(limit))


def _checked(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise NewssiftError("“limit” must be 1 or more.")
    return limit
