"""Checks the filters that a person or a script gives."""

import re
from collections.abc import Iterable
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta
from typing import Any, TypedDict, cast, get_args

from corpus.articles.search import Filters
from corpus.errors import NewssiftError
from corpus.records import Decision, Label, Verdict
from corpus.utils.dates import now, parse_date
from corpus.utils.text import printable

Moment = str | date | timedelta  # a date or time, or an age such as "30d"

CHOICES = {"decision": get_args(Decision), "verdict": get_args(Verdict), "label": get_args(Label)}
MAX_SITES = 10_000  # a statement's parameters are limited
BOUNDS = ("min_score", "max_score", "min_risk", "max_risk")

_AGE = re.compile(r"(\d{1,5}) ?(h|d|w|y)(?:ours?|ays?|eeks?|ears?)?")
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "y": 24 * 365.25}


class FilterArguments(TypedDict, total=False):
    site: str | Iterable[str] | None  # any of them
    label: Label | None
    verdict: Verdict | None
    decision: Decision | None
    origin: str | None
    language: str | None
    reviewed: bool | None
    min_score: float | None
    max_score: float | None
    min_risk: float | None
    max_risk: float | None
    since: Moment | None
    until: Moment | None  # a date includes its whole day


def make_filters(words: str | None, given: FilterArguments) -> Filters:
    if unknown := given.keys() - FilterArguments.__optional_keys__:
        raise TypeError(f"There is no filter called {min(unknown)!r}.")
    if listed := [n for n, value in given.items() if n != "site" and isinstance(value, list | tuple | set)]:
        raise NewssiftError(f"“{listed[0]}” takes one value.")
    for name, choices in CHOICES.items():
        if given.get(name) not in (None, *choices):
            raise NewssiftError(f"“{name}” must be one of: {', '.join(choices)}.")
    for name in BOUNDS:
        if (score := cast(float | None, given.get(name))) is not None and not 0 <= score <= 1:
            raise NewssiftError(f"“{name}” must be a number from 0 to 1.")
    since, until = given.get("since"), given.get("until")
    site = given.get("site")
    sites = () if site is None else tuple(sorted(set(several(site))))
    if site is not None and not sites:  # such as an empty column, which must not stand for every site
        raise NewssiftError("“site” names no site.")
    if len(sites) > MAX_SITES:
        raise NewssiftError(f"“site” takes {MAX_SITES:,} sites at most.")
    checked: dict[str, Any] = {
        "site": sites[0] or None if len(sites) == 1 else sites or None,
        "words": words if words and words.strip() else None,
        "origin": printable(given.get("origin") or "") or None,
        "language": _language_code(given.get("language") or ""),
        "since": None if since is None else moment(since, "since"),
        "until": None if until is None else _end_of(until),
    }
    return Filters(**{**given, **checked})


def _language_code(typed: str) -> str | None:
    """Articles have no region, so `en-GB` stands for `en`."""
    code = re.split("[-_]", typed.strip().lower())[0]
    if typed.strip() and not re.fullmatch("[a-z]{2,3}", code):
        raise NewssiftError(f"“language” must be a code, such as en or de, not {typed[:40]!r}.")
    return code or None


def several(values: str | Iterable[str]) -> list[str]:
    """The values of an argument that may be one string."""
    return [values] if isinstance(values, str) else list(values)


def moment(given: Moment, name: str) -> datetime:
    """The start of a date, or the time that is an age ago. Without a time zone, UTC."""
    if isinstance(given, str) and (age := _AGE.fullmatch(given.strip().lower())):
        given = timedelta(hours=int(age[1]) * _HOURS[age[2]])
    if isinstance(given, timedelta):
        return now() - min(given, now() - datetime(1000, 1, 1, tzinfo=UTC))
    found = parse_date(str(given))
    if not found or found.year == MAXYEAR:
        wanted = "a date, such as 2026-03-14, or an age, such as 12h or 30d"
        raise NewssiftError(f"“{name}” must be {wanted}, not {given!r}.")
    return found


def _end_of(until: Moment) -> datetime:
    start, spelled = moment(until, "until"), str(until).strip().lower()
    is_day = ":" not in spelled and start.time() == time() and not _AGE.fullmatch(spelled)
    return start + timedelta(days=is_day)
