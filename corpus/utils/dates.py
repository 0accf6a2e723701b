"""Dates as pages, feeds, sitemaps and data files spell them.

Patterns find the parts of a date among other words, which dateparser cannot do reliably. dateparser and
zoneinfo say what the names of months and time zones mean.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

lazy import dateparser  # slow to load, and most dates do without

MAX_DATE_LENGTH = 100  # JavaScript's spelling, the longest, names its time zone in full
EARLIEST_YEAR = 1600  # an earlier one is a placeholder, or a year of a Hijri calendar

# Tried in turn when the language is unknown. Loading all that dateparser has takes over a second.
_LANGUAGES = "de fr es pt it nl sv da nb fi pl cs ro hu tr id ru uk bg el ar he hi"
_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: n for n, name in enumerate(_ENGLISH_MONTHS.split(), 1) for end in (3, 4, None)}
# dateparser takes the first four for standard time all year, and lacks the others.
_REGIONS = {
    "ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles",
    "UT": "UTC", "MEZ": "Europe/Berlin", "MESZ": "Europe/Berlin",
}  # fmt: skip
_AMBIGUOUS_ZONES = ("IST", "AST")  # but CST and its kin are American, as in RFC 822
_MONTH_FIRST = ("en-us", "en-ph")  # plain "en" is written both ways

_TIME = re.compile(
    r"(?:t|(?<![\d:+-]))(?P<hour>\d\d?)(?:[:h]|\.(?=\d\d ?(?:uhr|[ap]m)))(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?:(?P<half>[ap]\.?m\b\.?|[صم]\b|(?:صباح|مساء)\w*)|uhr\b)?"
    r" ?\(?(?P<zone>[a-z]+(?:/[a-z_]+){0,2})? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.IGNORECASE,
)
_NAME = r"(?P<name>[^\s\d.,:;/|()-]{3,})"  # not \w, which lacks the vowels of Indic scripts
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_DAY_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d) *$",
        rf"{_DAY}[-. ]*(?:de |of )?{_NAME}[-., ]+(?:del? )?(?P<year>\d{{4}})(?!\d)",
        rf"(?<![^\s.,:;/|(-]){_NAME}[. ]+{_DAY}[, ]+(?P<year>\d{{4}})(?!\d)",
        rf"(?<!\d)(?P<year>\d{{4}})\.? {_NAME} {_DAY}(?!\d)",
        rf"{_DAY}(?:\.| tháng) ?(?P<month>\d\d?)(?:\.|,| năm) ?(?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}[-/](?P<day_or_month>\d\d?)[-/](?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}[-. ]*{_NAME}[-., ]+(?P<year>\d\d) *$",
    )
]
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_FULL_WIDTH = str.maketrans("\uff0d\uff0e\uff0f\uff1a", "-./:")
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ])|\d{8}T")
_UNIX_TIME = re.compile(r"([12][0-9]{9})(?:[0-9]{3}|\.[0-9]+)?")  # seconds or milliseconds, from 2001 on


def parse_date(text: str) -> datetime | None:
    """The moment in UTC, or None if it is not a date or is ambiguous. No time zone means UTC."""
    moment = date_as_written(text)
    return moment and in_utc(moment)


def date_as_written(text: str, language: str = "") -> datetime | None:
    """The date in a short text, naive if that names no time zone.

    `language` is a tag such as "en-gb". It tells whether 03/04/2024 is in March or April.
    """
    text = in_plain_digits(text).strip()
    if not 0 < len(text) <= MAX_DATE_LENGTH:
        return None
    with suppress(ValueError, OverflowError):
        moment = _iso(text) or _unix(text) or _spelled(" ".join(text.split()), language)
        if moment and in_utc(moment).year >= EARLIEST_YEAR:
            return moment
    return None


def in_plain_digits(text: str) -> str:
    """In ASCII digits, without full-width punctuation or the direction marks between a date's parts."""
    if text.isascii():
        return text
    text = _DIRECTION_MARK.sub("", text).translate(_FULL_WIDTH)
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO_START.match(text) else None
    except ValueError:
        return None


def _unix(text: str) -> datetime | None:
    found = _UNIX_TIME.fullmatch(text)
    return datetime.fromtimestamp(int(found[1]), UTC) if found else None


def _spelled(text: str, language: str) -> datetime | None:
    time = _TIME.search(text)
    if not time:
        return _day(text.lower(), language)
    if time["zone"] in _AMBIGUOUS_ZONES and not (time["sign"] or language):
        return None
    zone = _zone(time)
    # What is no zone may be the day, as in "10:30 March 5, 2024".
    rest = text[time.start("zone") if time["zone"] and not zone else time.end() :]
    if not (day := _day(f"{text[: time.start()]} {rest}".lower(), language)):
        return None
    hour = int(time["hour"])
    if time["half"] and hour <= 12:
        hour = hour % 12 + (12 if time["half"][0] in "pPم" else 0)
    return day.replace(hour=hour, minute=int(time["minute"]), second=int(time["second"] or 0), tzinfo=zone)


def _zone(time: re.Match[str]) -> tzinfo | None:
    if time["sign"]:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return timezone(-offset if time["sign"] == "-" else offset)
    return _named_zone(time["zone"]) if time["zone"] else None


@lru_cache(maxsize=256)
def _named_zone(name: str) -> tzinfo | None:
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if "/" in name or name in _REGIONS:
        with suppress(ZoneInfoNotFoundError, OSError):
            return ZoneInfo(_REGIONS.get(name, name))
    elif name.isupper() and name not in _AMBIGUOUS_ZONES:
        example = f"15 Jan 2000 12:00 {name}"
        moment: datetime | None = parsedate_to_datetime(example)  # which knows the zones of RFC 822
        moment = moment if moment and moment.tzinfo else _dateparser(example, ["en"])
        if moment and (offset := moment.utcoffset()) is not None:
            return timezone(offset)
    return None


def _day(text: str, language: str) -> datetime | None:
    for found in filter(None, (form.search(text) for form in _DAY_FORMS)):
        parts = found.groupdict()
        year, day = int(parts["year"]), int(parts["day"])
        if name := parts.get("name"):
            month = _MONTHS.get(name) or _foreign_month(name, language.partition("-")[0])
        elif other := parts.get("day_or_month"):
            day, month = _day_and_month(day, int(other), language)
        else:
            month = int(parts["month"])
        if len(parts["year"]) == 2:
            year += 2000 if year < 50 else 1900  # RFC 5322, section 4.3
        if month:
            return datetime(year, month, day)  # noqa: DTZ001
    return None


def _day_and_month(first: int, second: int, language: str) -> tuple[int, int]:
    """The month is 0 if either could be it."""
    if first == second or max(first, second) > 12:
        return max(first, second), min(first, second)
    if language in _MONTH_FIRST:
        return second, first
    return first, 0 if language in ("", "en") else second


@lru_cache(maxsize=1024)
def _foreign_month(name: str, language: str) -> int:
    """0 if the name is no month's."""
    languages = {"": _LANGUAGES.split(), "en": [], "no": ["nb"]}.get(language, [language])
    moment = _dateparser(f"15 {name} 2000", languages) if languages else None
    return moment.month if moment and (moment.day, moment.year) == (15, 2000) else 0


def _dateparser(text: str, languages: list[str]) -> datetime | None:
    moment: datetime | None = None
    with suppress(ValueError):  # for a language that it does not know
        settings = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
        moment = dateparser.parse(text, languages=languages, settings=settings)
    return moment
