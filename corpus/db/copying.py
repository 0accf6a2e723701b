"""The one rule for who copied whom, as SQL: a story's later sites copied the site that had it first."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Select, case, cast, distinct, extract, func, select

from corpus.db.schema import articles

DAY_SECONDS = 24 * 60 * 60

copy = articles.alias("later")


def copied_stories(among: Collection[int] | Select[Any] | None = None) -> Select[*tuple[Any, ...]]:
    """A row for each pair of sites, over all stories or those `among`. Conditions can be added on `copy`."""
    shared = (
        select(articles.c.story_id, func.min(articles.c.published_at).label("first_at"))
        .where(*([] if among is None else [articles.c.story_id.in_(among)]))
        .group_by(articles.c.story_id)
        .having(func.count() > 1)
        .subquery("shared")
    )
    first = _seconds(shared.c.first_at)
    # A time of midnight is a date without a time, which could be any moment of its day.
    first_by = first + case((first % DAY_SECONDS == 0, DAY_SECONDS - 1), else_=0)
    site = articles.c.site
    sole_first_site = select(case((func.min(site) == func.max(site), func.min(site)))).where(
        articles.c.story_id == shared.c.story_id, _seconds(articles.c.published_at) <= first_by
    )
    firsts = select(shared, sole_first_site.scalar_subquery().label("site")).cte("firsts")
    firsts = firsts.prefix_with("MATERIALIZED")  # or the subquery runs again wherever its column is named
    return (
        select(
            copy.c.site,
            firsts.c.site.label("copied_from"),
            func.count(distinct(copy.c.story_id)).label("stories"),
            func.max(copy.c.published_at).label("last_copied_at"),
            func.max(copy.c.id).label("example_id"),
        )
        .join_from(firsts, copy, copy.c.story_id == firsts.c.story_id)
        .where(copy.c.published_at > firsts.c.first_at, copy.c.site != firsts.c.site)
        .group_by(copy.c.site, firsts.c.site)
    )


def _seconds(time: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(extract("epoch", time), BigInteger)
