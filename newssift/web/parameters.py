"""Reads a request's parameters, and answers a bad one with a message that names it."""

from collections.abc import Collection
from datetime import MAXYEAR, datetime, timedelta
from math import nan
from typing import get_args

from flask import abort, request

from corpus.dates import parse_date
from corpus.records import Decision, Label, Verdict
from corpus.search import Filters
from corpus.text import printable

CHOICES = {"decision": get_args(Decision), "verdict": get_args(Verdict), "label": get_args(Label)}
MAX_LENGTH = 2000  # of anything typed into a one-line field


def typed(name: str) -> str | None:
    value = printable(request.values.get(name, "")).strip()
    if len(value) > MAX_LENGTH:
        abort(400, f"“{name}” can have {MAX_LENGTH:,} characters at most.")
    return value or None


def choice(name: str, choices: Collection[str]) -> str | None:
    value = typed(name)
    if value and value.lower() not in choices:
        abort(400, f"“{name}” must be one of: {', '.join(choices)}.")
    return value and value.lower()


def whole_number(name: str, lowest: int, highest: int) -> int | None:
    value = typed(name)
    if value and not (value.isdecimal() and lowest <= int(value) <= highest):
        abort(400, f"“{name}” must be a whole number from {lowest:,} to {highest:,}.")
    return int(value) if value else None


def filters() -> Filters:
    last_day = _date("until")
    return Filters(
        words=typed("q"),
        site=typed("site"),
        label=choice("label", CHOICES["label"]),
        verdict=choice("verdict", CHOICES["verdict"]),
        decision=choice("decision", CHOICES["decision"]),
        min_score=_score("min_score"),
        max_score=_score("max_score"),
        since=_date("since"),
        until=last_day and last_day + timedelta(days=1),
    )


def _score(name: str) -> float | None:
    if not (value := typed(name)):
        return None
    try:
        score = float(value.replace(",", "."))
    except ValueError:
        score = nan
    return score if 0 <= score <= 1 else abort(400, f"“{name}” must be a number from 0 to 1.")


def _date(name: str) -> datetime | None:
    if not (value := typed(name)):
        return None
    moment = parse_date(value)
    if not moment or moment.year == MAXYEAR:
        abort(400, f"“{name}” must be a date, such as 2026-03-14.")
    return moment
