"""A newsletter's stories, and its source with some of them cut out."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from corpus.utils.text import count_words, one_line
from corpus.utils.urls import url_key
from newssift.checker.items import Item
from newssift.checker.newsletter.article_links import mark_stories
from newssift.checker.newsletter.document import Anchor, Layout, Span, cut
from newssift.checker.newsletter.headlines import find_units
from newssift.checker.newsletter.traces import Traces
from newssift.checker.newsletter.units import Unit

_SPACE = re.compile(r"\s*")
_BLANK_ROW = re.compile(r"[ \t>]*\r?\n")


@dataclass(eq=False, slots=True)
class Entry:
    """One story in a newsletter, with every link to it."""

    item: Item
    links: list[Anchor]


class Cleaned(NamedTuple):
    text: str
    uncertain: set[Entry]  # some of these may be left, or something else may have gone with them
    traces: Traces[Entry]


class Newsletter:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.lines = layout, layout.lines
        mark_stories(self.lines)
        self._by_url: dict[str, Entry] = {}
        self._by_link: dict[Anchor, Entry] = {}
        self._subjects = {unit: self._add_unit(unit) for unit in find_units(self.lines)}
        links = [link for line in self.lines for link in line.links]
        found = (self._add(link, link.text) for link in links if link.stands_alone or link in self._by_link)
        self.entries = list(dict.fromkeys(found))

    def _add_unit(self, unit: Unit) -> set[Entry]:
        """The entries that a unit is about, and does not merely cite."""
        lines = [self.lines[position] for position in sorted(unit.lines)]
        links = [link for line in lines for link in line.links]
        own = [link for link in self.lines[unit.head].links if link.role == "headline"]
        main = min(own or links, key=lambda link: (not link.text, link.role != "bare"))
        texts = (line.unlinked.strip(" \t\r\n:-–—()") for line in (self.lines[unit.head], *lines))
        title = next((text for text in texts if count_words(text) > 1), main.text or main.alt)
        head = self.lines[unit.head]  # its few words beside a long link only name the source
        is_titled = own or (
            main in head.links and count_words(main.text) > max(3, count_words(head.unlinked))
        )
        entry = self._add(main, main.text if is_titled and main.role != "bare" else one_line(title))
        for link in links:  # click trackers give a story's picture, headline and "Read more" an address each
            if not link.stands_alone or (own and link.is_opaque and link.role == "bare"):
                self._add(link, "", entry)
        unit.is_certain &= main.role != "mention" or all(link.story == main.story for link in links)
        subjects = own or ([main] if unit.has_title else [x for x in links if x.role == main.role])
        return {self._add(link, link.text) for link in subjects}

    def _add(self, link: Anchor, title: str, entry: Entry | None = None) -> Entry:
        if link not in self._by_link:
            new = entry or Entry(Item(link.story, title), [])
            self._by_link[link] = self._by_url.setdefault(url_key(link.story), new)
            self._by_link[link].links.append(link)
        return self._by_link[link]

    def without(self, entries: Collection[Entry]) -> Cleaned:
        """Cut these stories' units, the sentences that cite them, and whatever repeats their words."""
        source, lines, dropped = self.layout.source, self.lines, set(entries)
        units = {unit: about for unit, about in self._subjects.items() if about <= dropped}
        gone = {position for unit in units for position in unit.lines}
        kept = {position for unit in self._subjects.keys() - units.keys() for position in unit.lines}
        uncertain = {entry for unit, about in units.items() if not unit.is_certain for entry in about}
        said = [
            (entry, lines[p].text) for unit, about in units.items() for entry in about for p in unit.lines
        ]
        urls = {url for entry in dropped for link in entry.links for url in (link.url, link.story)}
        traces = Traces(said + [(e, e.item.title) for e in dropped], [lines[p].text for p in kept], urls)
        spans = [self._with_spacing(*s) for s in self.layout.hidden if traces.is_in_markup(source[slice(*s)])]
        for position, line in enumerate(lines):
            cited = {link for link in line.links if self._by_link.get(link) in dropped}
            owners = {self._by_link[link] for link in cited} or traces.owners(line.text)
            if owners and position not in gone:
                parts, is_all = traces.parts(source, line, cited)
                spans += parts
                gone |= {position} if is_all else set()
                uncertain |= owners if not is_all or line.kind == "prose" else set()
        left = pairwise(position for position in range(len(lines)) if position not in gone)
        gone |= {b for a, b in left if lines[b].is_rule and b > a + 1 and a not in kept}  # divides nothing
        spans += [self._with_spacing(*span) for span in self._spans_of(gone)]
        return Cleaned(cut(source, spans), uncertain, traces)

    def _spans_of(self, gone: set[int]) -> Iterator[Span]:
        """The widest boxes that hold nothing else, and all that stands between those in one parent."""
        previous, position = None, -1
        for first in sorted(gone):
            if first > position:
                follows, position = first == position + 1, first
                span, parent = self.lines[first].span, self.lines[first].box
                for box in parent.outwards():
                    if box.first < first or not gone.issuperset(range(box.first, box.last + 1)):
                        break
                    if box.name not in ("td", "th"):  # a cell holds its neighbours in their columns
                        span, parent, position = (box.start, box.end), box.parent or box, box.last
                yield (previous[0], span[1]) if follows and previous and previous[1] is parent else span
                previous = span[0], parent

    def _with_spacing(self, start: int, end: int) -> Span:
        """Widened so as to leave no double gap, on the page or in the source."""
        source = self.layout.source
        if gap := _SPACE.match(source, end):
            end = self.layout.spacers.get(gap.end(), end)
        indent = start
        while indent and source[indent - 1] in " \t":
            indent -= 1
        own_row = _BLANK_ROW.match(source, start + len(source[start:end].rstrip()))
        if not own_row or (indent and source[indent - 1] != "\n"):
            return start, end
        after_blank = not indent or source.endswith(("\n\n", "\n\r\n", "\n>\n"), 0, indent)
        blank = _BLANK_ROW.match(source, own_row.end()) if after_blank else None
        return indent, (blank or own_row).end()
