"""A newsletter's stories, and its source with some of them cut out."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from corpus.utils.text import one_line
from corpus.utils.unwrap import story_url
from newssift.checker.items import Item
from newssift.checker.newsletter.article_links import Entry, Role, find_entries, is_small_print
from newssift.checker.newsletter.blocks import find_blocks
from newssift.checker.newsletter.document import Box, Layout, Span, cut

_SPACE = re.compile(r"\s*")
_BLANK_ROW = re.compile(r"[ \t]*\r?\n")


class Newsletter:
    """A parsed newsletter, and the block of each of its stories."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.lines = layout, layout.lines
        self.entries = find_entries(self.lines)
        self._blocks = find_blocks(self.lines, self.entries)
        self._first_block = {entry: block for block in reversed(self._blocks) for entry in block.entries}

    def item_of(self, entry: Entry) -> Item:
        link, block = entry.main, self._first_block.get(entry)
        if link.role in (Role.HEADLINE, Role.MENTION) or not block:
            return Item(link.url, link.anchor.text)
        texts = (line.unlinked.strip(" \t\r\n:-–—()") for line in self.lines[block.first : block.last + 1])
        title = next((text for text in texts if any(map(str.isalnum, text))), link.anchor.alt)
        return Item(link.url, one_line(title))

    def without(self, dropped: Collection[Entry]) -> str:
        """The source without these stories. A line that must stay loses only their links."""
        dropped = set(dropped)
        links = [link for entry in dropped for link in entry.links]
        needed = {link.position for entry in self.entries if entry not in dropped for link in entry.links}
        needed |= {link.position for link in links if self._holds_small_print(link.position)}
        blocks = (block for block in self._blocks if block.entries <= dropped)
        gone = {position for block in blocks for position in range(block.first, block.last + 1)} - needed
        gone |= set(self._doubled_rules(gone))
        spans = [self._with_spacing(*span) for span in set(self._spans_of(gone))]
        for link in links:
            if link.position not in gone:
                spans += link.anchor.markup if link.role is Role.MENTION else [link.anchor.span]
        urls = {link.url for link in links}
        spans += [
            self._with_spacing(*span) for url, span in self.layout.definitions if story_url(url) in urls
        ]
        return cut(self.layout.source, spans)

    def _holds_small_print(self, position: int) -> bool:
        return len(self.lines[position].anchors) > 1 and is_small_print(self.lines[position])

    def _doubled_rules(self, gone: set[int]) -> Iterator[int]:
        """The dividers that would come to stand right under another."""
        left = (position for position in range(len(self.lines)) if position not in gone)
        for above, below in pairwise(left):
            if below > above + 1 and all(
                self.lines[p].is_rule and not self.lines[p].text for p in (above, below)
            ):
                yield below

    def _spans_of(self, gone: set[int]) -> Iterator[Span]:
        """For each line, the widest box that holds nothing else, so that no empty frame is left."""
        emptied: dict[Box, bool] = {}
        for position in gone:
            span = self.lines[position].span
            for box in self.lines[position].box.outwards():
                if box not in emptied:
                    emptied[box] = gone.issuperset(range(box.first, box.last + 1))
                if not emptied[box]:
                    break
                if box.name not in ("td", "th"):  # a cell holds its neighbours in their columns
                    span = box.start, box.end
            yield span

    def _with_spacing(self, start: int, end: int) -> Span:
        """Widened so as to leave no double gap, on the page or in the source."""
        source = self.layout.source
        if gap := _SPACE.match(source, end):
            end = self.layout.spacers.get(gap.end(), end)
        indent = start
        while indent and source[indent - 1] in " \t":
            indent -= 1
        if indent and source[indent - 1] != "\n":
            return start, end
        content_end = start + len(source[start:end].rstrip())
        if not (own_row := _BLANK_ROW.match(source, content_end)):
            return start, end
        after_blank = not indent or source.endswith(("\n\n", "\n\r\n"), 0, indent)
        blank = _BLANK_ROW.match(source, own_row.end()) if after_blank else None
        return indent, (blank or own_row).end()
