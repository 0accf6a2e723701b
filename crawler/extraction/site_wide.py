"""The lines and titles that most of a site's articles share, and which are therefore the site's."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from zlib import crc32

from corpus.records import Article
from crawler.extraction.metadata.title import TITLE_SEPARATOR, without_site_name
from crawler.extraction.text.paragraphs import is_too_short

SAMPLE_SIZE = 20  # of a site's latest articles; a new plea for donations is known after eleven
MIN_SHARING = 3  # two articles may share a paragraph of background
VERSION_SHARE = 0.8  # of an article's lines; with more in common, two are versions of one article
MAX_LINES = 40  # from each end of an article, where a site's own lines are

Marks = frozenset[int]  # checksums of lines, and of titles and their parts


class SiteSample:
    """The marks of a site's latest articles."""

    def __init__(self, articles: Iterable[Iterable[int]] = ()) -> None:
        self.articles = deque(map(frozenset, articles))
        self._counts = Counter(chain.from_iterable(self.articles))

    def add(self, marks: Marks) -> None:
        if any(_are_versions(marks, known) for known in self.articles):
            return
        self.articles.append(marks)
        self._counts.update(marks)
        for mark in self.articles.popleft() if len(self.articles) > SAMPLE_SIZE else ():
            self._counts[mark] -= 1
            if not self._counts[mark]:
                del self._counts[mark]

    def site_wide(self) -> Marks:
        least = max(MIN_SHARING, len(self.articles) // 2 + 1)
        return frozenset([mark for mark, count in self._counts.items() if count >= least])


def marks_of(article: Article, other_titles: Sequence[str]) -> Marks:
    lines, titles = article.text.split("\n"), [article.title, *other_titles]
    parts = {*titles, *TITLE_SEPARATOR.split(article.title)}
    return frozenset((*map(_line_mark, lines[:MAX_LINES] + lines[-MAX_LINES:]), *map(_title_mark, parts)))


def without_site_wide(article: Article, other_titles: Sequence[str], site_wide: Marks) -> Article:
    """A daily column keeps its one title, and an article that would be left too short keeps its lines."""

    def is_the_sites(title: str) -> bool:
        return _title_mark(title) in site_wide

    title = next((each for each in (article.title, *other_titles) if not is_the_sites(each)), article.title)
    if not is_the_sites(title):
        title = without_site_name(title, is_the_sites)
    lines = [line for line in article.text.split("\n") if _line_mark(line) not in site_wide and line != title]
    return replace(article, title=title, text=article.text if is_too_short(lines) else "\n".join(lines))


def _are_versions(one: Marks, other: Marks) -> bool:
    common = _lines_in(one & other)
    return common > 0 and any(common > VERSION_SHARE * _lines_in(each) for each in (one, other))


def _lines_in(marks: Marks) -> int:
    return len([mark for mark in marks if mark >= 0])


def _line_mark(line: str) -> int:
    return crc32(line.encode(errors="replace"))


def _title_mark(title: str) -> int:
    return ~_line_mark(title)  # negative, unlike a line's
