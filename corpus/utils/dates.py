"""Dates as feeds, sitemaps, meta tags and data files spell them."""

import re
from datetime import UTC, datetime, timedelta, timezone

MAX_DATE_LENGTH = 100  # JavaScript's spelling, the longest, names its time zone in full

# Hours ahead of UTC. CST and its kin are American, as in RFC 822. IST and AST name several zones each.
_ZONES = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "mez": 1, "wat": 1,
    "cest": 2, "mesz": 2, "eet": 2, "sast": 2, "cat": 2, "eest": 3, "msk": 3, "eat": 3, "idt": 3, "pkt": 5,
    "wib": 7, "ict": 7, "hkt": 8, "sgt": 8, "pht": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5,
    "aest": 10, "acdt": 10.5, "aedt": 11, "nzst": 12, "nzdt": 13, "brt": -3, "art": -3, "adt": -3,
    "edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8, "akdt": -8,
    "akst": -9, "hst": -10,
}  # fmt: skip
# How month names begin. Feeds often follow the server's locale, though RFC 822 asks for English.
_MONTH_STARTS = (
    "jan jän ene gen", "feb fev fév", "mar mär mrz mrt maa", "apr abr avr", "may mai mag mei maj",
    "jun juin giu", "jul juil lug", "aug ago aoû", "sep set", "oct okt out ott", "nov", "dec dez déc dic des",
)  # fmt: skip
_MONTHS = {start: number for number, starts in enumerate(_MONTH_STARTS, 1) for start in starts.split()}

_TIME = re.compile(
    r"(?:t|(?<![\d:+-]))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?P<zone>[a-z]+)?"
    r" ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_NAME = r"(?P<name>[^\W\d]{3,})"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DAY_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d) *$",
        rf"{_DAY}[-. ]*(?:de |of )?{_NAME}[-., ]+(?:de )?(?P<year>\d{{4}}|\d\d)(?!\d)",
        rf"{_NAME}[. ]+{_DAY}[, ]+(?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}\. ?(?P<month>\d\d?)\. ?(?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}[-/](?P<day_or_month>\d\d?)[-/](?P<year>\d{{4}})(?!\d)",
    )
]
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ])|\d{8}T")
_UNIX_TIME = re.compile(r"([12][0-9]{9})(?:[0-9]{3}|\.[0-9]+)?")  # seconds or milliseconds, from 2001 on


def parse_date(text: str) -> datetime | None:
    """The moment in UTC, or None if it is not a date or is ambiguous. No time zone means UTC."""
    text = text.strip()
    if not 0 < len(text) <= MAX_DATE_LENGTH:
        return None
    try:
        moment = _iso(text) or _unix(text) or _spelled(" ".join(text.lower().split()))
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO_START.match(text) else None
    except ValueError:
        return None


def _unix(text: str) -> datetime | None:
    found = _UNIX_TIME.fullmatch(text)
    return datetime.fromtimestamp(int(found[1]), UTC) if found else None


def _spelled(text: str) -> datetime | None:
    time = _TIME.search(text)
    if not time:
        return _day(text)
    day = _day(f"{text[: time.start()]} {text[time.end() :]}")
    zone = _zone(time)
    if not day or not zone:
        return None
    hour = int(time["hour"])
    if time["half"] and hour <= 12:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    return day.replace(hour=hour, minute=int(time["minute"]), second=int(time["second"] or 0), tzinfo=zone)


def _zone(time: re.Match[str]) -> timezone | None:
    if time["sign"]:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return timezone(-offset if time["sign"] == "-" else offset)
    hours = _ZONES.get(time["zone"] or "utc")
    return None if hours is None else timezone(timedelta(hours=hours))


def _day(text: str) -> datetime | None:
    found = next(filter(None, (form.search(text) for form in _DAY_FORMS)), None)
    if not found:
        return None
    parts = found.groupdict()
    year, day = int(parts["year"]), int(parts["day"])
    if name := parts.get("name"):
        month = _MONTHS.get(name[:4]) or _MONTHS.get(name[:3], 0)
    elif other := parts.get("day_or_month"):
        month, day = sorted((day, int(other)))
        if month != day <= 12:  # 3/4/2020 is March in America and April elsewhere
            return None
    else:
        month = int(parts["month"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 50 else 1900  # RFC 5322, section 4.3
    return datetime(year, month, day, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
