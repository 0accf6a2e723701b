"""Which months of a period a site's stored articles fall in."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from itertools import groupby

from sqlalchemy import Connection, select

from corpus.db.schema import articles
from corpus.history.period import Period


def month_of(moment: datetime) -> datetime:
    return Period.of_month(moment.year, moment.month).since


def articles_by_month(connection: Connection, site: str, period: Period) -> Counter[datetime]:
    date = articles.c.published_at
    dates = select(date).where(articles.c.site == site, date >= period.since, date < period.until)
    return Counter(map(month_of, connection.scalars(dates)))


def months_in_words(months: Collection[datetime], period: Period) -> str:
    """Such as "2023-02, 2023-05 to 2023-09"."""
    runs = [list(run) for is_named, run in groupby(period.months(), months.__contains__) if is_named]
    return ", ".join(f"{run[0]:%Y-%m}" + (f" to {run[-1]:%Y-%m}" if run[1:] else "") for run in runs)
