"""What a crawler knows about an article beside its page: its feed's entry, and its site's other articles."""

from collections import Counter, deque
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from zlib import crc32

MAX_AUTHORS = 20
SAMPLE_SIZE = 20  # of a site's latest articles; a new plea for donations is known after eleven
MIN_SHARING = 3  # two articles may share a paragraph of background
COPY_SHARE = 0.8  # of an article's lines; with more in common, two are versions of one article
MAX_LINES = 40  # from each end of an article, where standing lines are

Marks = frozenset[int]  # checksums of lines, and of titles and their parts


class Announcement(NamedTuple):
    """What a feed or news sitemap says about an article, beside its address and date."""

    title: str = ""
    authors: tuple[str, ...] = ()
    html: str = ""  # what may be its whole text
    is_local_time: bool = False  # its date names no time zone


NO_ANNOUNCEMENT = Announcement()


class Knowledge(NamedTuple):
    listed_at: datetime | None = None  # the feed's or sitemap's date of publication
    announced: Announcement = NO_ANNOUNCEMENT
    site_wide: Marks = frozenset()  # what most of the site's articles have

    def is_standing_line(self, line: str) -> bool:
        return bool(self.site_wide) and _line_mark(line) in self.site_wide

    def is_standing_title(self, title: str) -> bool:
        return bool(self.site_wide) and _title_mark(title) in self.site_wide


class SiteSample:
    """The marks of a site's latest articles."""

    def __init__(self, articles: Iterable[Iterable[int]] = ()) -> None:
        self.articles = deque(map(frozenset, articles), SAMPLE_SIZE)
        self._counts = Counter(mark for marks in self.articles for mark in marks)

    def add(self, marks: Marks) -> None:
        if not any(_are_versions(marks, known) for known in self.articles):
            if len(self.articles) == SAMPLE_SIZE:
                self._counts -= Counter(self.articles[0])
            self.articles.append(marks)
            self._counts.update(marks)

    def site_wide(self) -> Marks:
        least = max(MIN_SHARING, len(self.articles) // 2 + 1)
        return frozenset(mark for mark, count in self._counts.items() if count >= least)


def marks_of(lines: list[str], titles: Iterable[str]) -> Marks:
    ends = {*lines[:MAX_LINES], *lines[-MAX_LINES:]}
    return frozenset((*map(_line_mark, ends), *map(_title_mark, titles)))


def _are_versions(one: Marks, other: Marks) -> bool:
    if len(common := one & other) < 1:
        return False
    return _lines_in(common) > COPY_SHARE * min(_lines_in(one), _lines_in(other))


def _lines_in(marks: Marks) -> int:
    return sum(mark >= 0 for mark in marks)


def _line_mark(line: str) -> int:
    return crc32(line.encode(errors="replace"))


def _title_mark(title: str) -> int:
    return ~_line_mark(title)  # negative, unlike a line's
