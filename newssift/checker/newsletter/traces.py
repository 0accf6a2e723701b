"""Finds what repeats a dropped story elsewhere: in a table of contents, a preview, a subject or a comment."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import unescape

from newssift.checker.newsletter.document import Anchor, Line, Span

_SENTENCE = re.compile(r".+?(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?][\"”’)\0]*\s+|[|•·。]|$)", re.DOTALL)
CLAUSE = re.compile(r".+?(?:[.!?,;:][\"”’)\0]*\s+|\s[-–—+]\s|[|•·。]|$)", re.DOTALL)

_TAG = re.compile(r"<style\b[^<]*|<(?!meta|!--)[^<>]*>")
_MARKUP = re.compile(r"(&#?\w+;|<img[^<>]*>)|<(?!https?:)[^<>]*>")
_URL = re.compile(r"https?://[^\s\"'<>]+")


class Traces[Owner]:
    def __init__(self, said: Iterable[tuple[Owner, str]], kept: Iterable[str], urls: set[str]) -> None:
        """`said` has the lines of the dropped stories, and `kept` the text of the others."""
        self._urls, self._lines = urls, [(owner, words_of(text)) for owner, text in said]
        kept_words = words_of(" ".join(kept))
        self._lines_with: dict[str, list[int]] = defaultdict(list)
        for number, (_, words) in enumerate(self._lines):
            for word in words - kept_words:
                self._lines_with[word].append(number)

    def owners(self, text: str) -> set[Owner]:
        """The stories of which the text repeats most of a line, with a word that no kept story has."""
        words = words_of(text)
        lines = (self._lines[n] for word in words for n in self._lines_with.get(word, ())[:20])
        return {owner for owner, line in lines if len(line & words) > max(1, min(len(line), len(words)) / 2)}

    def is_in(self, text: str) -> bool:
        return not self._lines_with.keys().isdisjoint(words_of(text))

    def is_in_markup(self, markup: str) -> bool:
        markup = unescape(markup.replace("\\/", "/"))
        return not self._urls.isdisjoint(_URL.findall(markup)) or bool(self.owners(_TAG.sub(" ", markup)))

    def parts(self, source: str, line: Line, cited: set[Anchor]) -> tuple[list[Span], bool]:
        """The sentences with these links, or else the clauses that are traces; and whether that is all."""
        start, end = line.span
        # Tags stay, since they may close in another part. Links go whole, and no part ends within one.
        masked = _MARKUP.sub(lambda found: ("x" if found[1] else "\0") * len(found[0]), source[start:end])
        for first, last in (anchor.span for anchor in line.anchors):
            first, last = max(first, start) - start, min(last, end) - start
            masked = masked[:first] + "x" * (last - first) + masked[last:]
        spans, is_all, links = [anchor.span for anchor in cited], True, set[Anchor]()
        for part in (_SENTENCE if cited else CLAUSE).finditer(masked.rstrip()):
            first, last = start + part.start(), start + part.end()
            heads = {link for link in links if link.role == "headline"}  # a blurb goes with its headline
            links = {link for link in line.links if link.span[0] < last and link.span[1] > first} or heads
            if links <= cited and (links if cited else self.is_in(_TAG.sub("", source[first:last]))):
                spans += [(first + run.start(), first + run.end()) for run in re.finditer("[^\0]+", part[0])]
            else:
                is_all &= not any(map(str.isalpha, part[0]))
        return spans, is_all


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", _URL.sub("", text).casefold()))
