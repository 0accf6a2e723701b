"""What a history crawl tells its user of each site: what it has, and which months it lacks."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from corpus.db.connection import Database
from corpus.history.months import articles_by_month, month_of, months_in_words
from corpus.history.period import DAY, Period
from corpus.history.queue import NOT_TRIED, PastLink
from corpus.rejections import Rejection
from corpus.utils.text import counted
from crawler.history.site_history import SiteHistory


def site_summary(db: Database, parts: Sequence[SiteHistory], period: Period) -> tuple[int, list[str]]:
    """How many articles a site has in the period, and its lines. `parts` has one for each of its scopes."""
    name = parts[0].site.name
    with db.read() as connection:
        stored = articles_by_month(connection, name, period)
    empty = months_in_words(set(period.months()) - stored.keys(), period)
    months = f"None in {empty}." if empty else "No month is empty."
    lines = [f"{name}: {counted(stored.total(), 'article')}. {months}"]
    for part in parts:
        notes = [*part.notes, *_losses(part, period)]
        if end := part.tenure.end:
            notes.append(
                f"By {end:%Y-%m-%d} the domain {part.tenure.cause}, so nothing later was taken. "
                "If the outlet had it afterwards, give `-a owner_since=DATE`."
            )
        notes += [f"Unfinished: {obstacle}." for obstacle in dict.fromkeys(part.obstacles)]
        lines += [f"  {note}" if part.scope == name else f"  {part.scope}: {note}" for note in notes]
    return stored.total(), lines


def reasons_in_words(reasons: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in reasons.most_common())


def _losses(part: SiteHistory, period: Period) -> list[str]:
    """The known pages behind which there may be an article."""
    reasons: Counter[str] = Counter()
    months = set()
    for link in part.queue.unstored():
        if not link.rejection and link.captured_at and not part.tenure.covers(link.captured_at):
            continue
        last = link.archive_rejection or link.rejection
        if not last or (Rejection(last).may_hide_article and last != Rejection.PARKED):
            reasons[last or NOT_TRIED] += 1
            months.add(
                month_of(min(max(_likely_date(link), period.since), period.until - timedelta(seconds=1)))
            )
    if not reasons:
        return []
    when, why = months_in_words(months, period), reasons_in_words(reasons)
    return [f"{counted(reasons.total(), 'known page')} could not be had, of about {when} ({why})."]


def _likely_date(link: PastLink) -> datetime:
    """Each bound has a day added for time zones."""
    return link.published_at or (link.earliest + DAY if link.earliest else link.latest - DAY)
