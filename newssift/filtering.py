"""Checks the filters that a person or a script gives."""

import re
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta
from typing import TypedDict, get_args

from corpus.dates import parse_date
from corpus.errors import NewssiftError
from corpus.records import Decision, Label, Verdict
from corpus.schema import now
from corpus.search import Filters
from corpus.text import printable

Moment = str | date | timedelta  # a date or time, or an age such as "30d"

_AGE = re.compile(r"(\d{1,5}) ?(h|d|w|y)(?:ours?|ays?|eeks?|ears?)?")
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "y": 24 * 365.25}


class FilterArguments(TypedDict, total=False):
    site: str | None
    label: Label | None
    verdict: Verdict | None
    decision: Decision | None
    origin: str | None
    language: str | None
    min_score: float | None
    max_score: float | None
    since: Moment | None
    until: Moment | None  # a date includes its whole day


def make_filters(words: str | None, given: FilterArguments) -> Filters:
    if unknown := given.keys() - FilterArguments.__optional_keys__:
        raise TypeError(f"There is no filter called {min(unknown)!r}.")
    for name, kind in {"label": Label, "verdict": Verdict, "decision": Decision}.items():
        if given.get(name) not in (None, *get_args(kind)):
            raise NewssiftError(f"A {name} is one of {', '.join(get_args(kind))}, not {given.get(name)!r}.")
    for score in (given.get("min_score"), given.get("max_score")):
        if score is not None and not 0 <= score <= 1:
            raise NewssiftError(f"A score is from 0 to 1, not {score}.")
    since, until = given.get("since"), given.get("until")
    return Filters(
        words=words if words and words.strip() else None,
        site=given.get("site"),
        label=given.get("label"),
        verdict=given.get("verdict"),
        decision=given.get("decision"),
        origin=printable(given.get("origin") or "") or None,
        language=printable(given.get("language") or "").lower() or None,
        min_score=given.get("min_score"),
        max_score=given.get("max_score"),
        since=None if since is None else moment(since),
        until=None if until is None else moment(until) + timedelta(days=_is_whole_day(until)),
    )


def moment(given: Moment) -> datetime:
    """The start of a date, or the time that is an age ago. Without a time zone, UTC."""
    if isinstance(given, str) and (age := _AGE.fullmatch(given.strip().lower())):
        given = timedelta(hours=int(age[1]) * _HOURS[age[2]])
    if isinstance(given, timedelta):
        return now() - min(given, now() - datetime(1000, 1, 1, tzinfo=UTC))
    found = parse_date(given if isinstance(given, str) else given.isoformat())
    if not found or found.year == MAXYEAR:
        raise NewssiftError(
            f"{given!r} is neither a date, such as 2026-03-14, nor an age, such as 12h or 30d."
        )
    return found


def _is_whole_day(given: Moment) -> bool:
    if isinstance(given, str):
        return (
            ":" not in given and moment(given).time() == time() and not _AGE.fullmatch(given.strip().lower())
        )
    return isinstance(given, date) and not isinstance(given, datetime)
