"""What a feed or news sitemap says about an article."""

import json
from datetime import datetime
from typing import NamedTuple, Self

MAX_AUTHORS = 20
MIN_WHOLE_TEXT = 1200  # characters; a shorter text in a feed may be a summary, though nothing says so


class Announcement(NamedTuple):
    title: str = ""
    authors: tuple[str, ...] = ()
    html: str = ""  # what may be its whole text
    is_local_time: bool = False  # its date names no time zone

    def as_json(self) -> str:
        return json.dumps(self, ensure_ascii=False).encode(errors="replace").decode()  # no lone surrogates

    @classmethod
    def from_json(cls, text: str | None) -> Self:
        title, authors, html, is_local_time = json.loads(text) if text else cls()
        return cls(str(title), tuple(map(str, authors)), str(html), bool(is_local_time))

    def as_written(self, listed_at: datetime | None) -> datetime | None:
        """Its date, which the queue keeps in UTC."""
        return listed_at.replace(tzinfo=None) if listed_at and self.is_local_time else listed_at


NO_ANNOUNCEMENT = Announcement()
