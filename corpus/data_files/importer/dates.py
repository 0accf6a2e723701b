"""Reads a file's dates. Whether 3/4/2020 is in March or April is settled by the rest of the file."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from corpus.errors import NewssiftError
from corpus.utils.dates import in_plain_digits, parse_date

DateOrder = Literal["dmy", "mdy"]

_NUMBERS = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_SPREADSHEET_DAYS = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # from 1954 to 2091
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class DateColumn:
    """Show it every value with `note`, call `settle`, and then `read` the values."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self.order = order
        self._examples: dict[str, str] = {}  # of each order, and of a date that could be either

    def note(self, value: object, line: int) -> None:
        found = _NUMBERS.search(in_plain_digits(value)) if isinstance(value, str) else None
        if not found or min(first := int(found[1]), second := int(found[3])) > 12 or first == second:
            return
        if max(first, second) > 12:
            kind = "dmy" if first > 12 else "mdy"
        else:
            kind = "dotted" if found[2] == "." else "either"
        self._examples.setdefault(kind, f"{found[0]} (line {line})")

    def settle(self, file_name: str) -> None:
        shown: list[DateOrder] = [order for order in ("dmy", "mdy") if order in self._examples]
        if self.order or len(shown) == 1:
            self.order = self.order or shown[0]
        elif doubtful := self._examples.get("either"):
            both = " and ".join(self._examples[order] for order in shown)
            cause = f"the file has both orders: {both}" if shown else "no other date in the file tells"
            raise NewssiftError(
                f"{file_name}: {doubtful} could have the day or the month first, and {cause}. "
                "Add --date-order dmy or --date-order mdy."
            )

    def read(self, value: object) -> datetime | None:
        text = value.isoformat() if isinstance(value, date) else in_plain_digits(str(value))
        if _SPREADSHEET_DAYS.fullmatch(text):  # a date cell that was saved without its format
            days = float(text.replace(",", "."))
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
        return parse_date(_NUMBERS.sub(self._year_first, text, count=1))

    def _year_first(self, found: re.Match[str]) -> str:
        day, month, year = int(found[1]), int(found[3]), found[4]
        if month > 12 or (self.order == "mdy" and day <= 12):  # with dots, the day is first by custom
            day, month = month, day
        if len(year) == 2:
            year = str(datetime.strptime(year, "%y").replace(tzinfo=UTC).year)
        return f"{year}-{month:02}-{day:02}"
