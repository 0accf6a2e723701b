"""Finds each story's block in a newsletter (headline, blurb, picture, buttons), and cuts blocks out.

When in doubt a line stays: a leftover label does less harm than a lost greeting or another story's blurb.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from corpus.urls import url_key
from crawler.action_links import is_action_link
from crawler.extraction.url_shape import count_words
from newssift.checking.layout import Box, Layout, Line, Span, cut
from newssift.checking.records import Item
from newssift.checking.story_links import (
    HEADLINE_WORDS,
    PROSE_WORDS,
    Entry,
    Role,
    StoryLink,
    find_entries,
    is_small_print,
)
from newssift.checking.wrapped_links import story_url

_GREETING = re.compile(
    r"(?:hi|hello|dear|good (?:morning|afternoon|evening)|welcome to|(?:kind|best|warm) (?:regards|wishes)|regards"
    r"|cheers|thanks?(?: you)? for reading|that(?:.s| is) (?:all|it)|see you|until next|have a (?:good|great|nice)"
    r"|here (?:is|are) (?:your|today|this week|the)|p\.s|sponsored by|advertisement)\b|(?:best|thanks),|#",
    re.IGNORECASE,
)
_BLANK_ROW = re.compile(r"[ \t]*\r?\n")
_RECORDS = ("li", "article")


@dataclass(eq=False, slots=True)
class Block:
    """The lines from `first` to `last`, which present one story or, if they share a line, several."""

    entries: set[Entry]
    first: int
    last: int
    has_headline: bool
    card: Box | None = None  # the widest box that holds this block and no other


class Newsletter:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.lines = layout, layout.lines
        self.entries = find_entries(self.lines)
        self.links: dict[int, list[tuple[Entry, StoryLink]]] = defaultdict(list)
        for entry in self.entries:
            for link in entry.links:
                self.links[link.position].append((entry, link))
        self.fixed = {
            position
            for position, line in enumerate(self.lines)
            if position not in self.links and (is_small_print(line) or _GREETING.match(line.text))
        }
        self.blocks = self._cores()
        self._find_cards()
        self._grow_backwards()
        self._grow_forwards()
        self._add_pictures()
        self._first_block = {entry: block for block in reversed(self.blocks) for entry in block.entries}

    def item_of(self, entry: Entry) -> Item:
        return Item(entry.main.url, self.title_of(entry))

    def title_of(self, entry: Entry) -> str:
        if entry.main.role is Role.HEADLINE:
            return entry.main.anchor.text
        block = self._first_block.get(entry)
        if entry.main.role is Role.MENTION or not block:
            return entry.main.anchor.text
        texts = (line.unlinked.strip(" \t\r\n:-–—()") for line in self.lines[block.first : block.last + 1])
        return " ".join(next(filter(None, texts), entry.main.anchor.alt).split())

    def without(self, dropped: Collection[Entry]) -> str:
        """The source without these stories. A line that a kept story needs loses only their links."""
        dropped = set(dropped)
        gone = {
            position
            for block in self.blocks
            if block.entries <= dropped
            for position in range(block.first, block.last + 1)
            if all(entry in dropped for entry, _ in self.links.get(position, ()))
            and not (position in self.links and is_small_print(self.lines[position]))
        }
        spans = list(self._spans_of(gone))
        for link in (link for entry in dropped for link in entry.links if link.position not in gone):
            spans += link.anchor.markup if link.role is Role.MENTION else [link.anchor.span]
        urls = {link.url for entry in dropped for link in entry.links}
        spans += [span for url, span in self.layout.definitions if story_url(url) in urls]
        return cut(self.layout.source, spans)

    def _cores(self) -> list[Block]:
        """The lines that link to a story, joined where they present it once."""
        blocks: list[Block] = []
        for position in sorted(self.links):
            here = self.links[position]
            headlines = {entry for entry, link in here if link.role is Role.HEADLINE}
            block = Block(headlines or {entry for entry, _ in here}, position, position, bool(headlines))
            if blocks and self._continues(blocks[-1], block):
                blocks[-1].last = position
                blocks[-1].has_headline |= block.has_headline
            else:
                blocks.append(block)
        return blocks

    def _continues(self, block: Block, later: Block) -> bool:
        between = range(block.last + 1, later.first)
        if any(position in self.fixed or self.lines[position].is_rule for position in between):
            return False
        if block.entries & later.entries:
            return not (block.has_headline and later.has_headline) or len(between) < 2
        # A link within the blurb under a headline is part of that story's block.
        return (
            block.has_headline
            and not count_words(self.lines[block.last].unlinked) >= PROSE_WORDS
            and all(link.role is Role.MENTION for _, link in self.links[later.first])
            and not any(self.lines[p].is_heading or _is_prose(self.lines[p]) for p in between)
            and not any(
                b.name in _RECORDS and b.last < later.first for b in self.lines[block.last].box.outwards()
            )
        )

    def _find_cards(self) -> None:
        for block, before, after in self._with_neighbours():
            for box in self.lines[block.first].box.outwards():
                if box.first <= before or box.last >= after:
                    break
                if not self.fixed.isdisjoint(range(box.first, box.last + 1)):
                    break
                if box.last >= block.last:
                    block.card = box
                # Around a lone story, only a list item or the like is known to be the story's own.
                if len(self.blocks) == 1 and (box.name in _RECORDS or self._has_blurb(block, box)):
                    break

    def _grow_backwards(self) -> None:
        """Where the link ends a story, as "Read more" does, its headline and blurb come before it."""
        longest = 1
        for block, before, after in reversed(self._with_neighbours()):
            lines = [*takewhile(self._is_free, range(block.first - 1, before, -1))]
            inside = [p for p in lines if block.card and p >= block.card.first]
            if block.has_headline:
                if inside and _is_label(self.lines[inside[0]]) and not self.lines[inside[0]].is_heading:
                    block.first -= 1
                continue
            heading = next((p for p in lines if self.lines[p].is_heading), None)
            if heading is not None and self._heads_only(heading, block, after):
                first = heading
            elif inside:
                first = min([p for p in inside if heading is None or p > heading], default=block.first)
            elif count_words(self.lines[block.first].unlinked) >= HEADLINE_WORDS or self._is_closed(block):
                continue
            else:
                lines = [
                    *takewhile(lambda p: not _is_label(self.lines[p]) and not self.lines[p].is_heading, lines)
                ]
                follows_story = before >= 0 and lines[-1:] == [before + 1]
                first = min(lines if follows_story else lines[:longest], default=block.first)
            longest = max(longest, block.first - first)
            block.first = first

    def _heads_only(self, heading: int, block: Block, after: int) -> bool:
        """Whether a heading is this story's headline, and not a section's name or the newsletter's."""
        in_card = block.card is not None and heading >= block.card.first
        if self._is_closed(block) and not in_card:
            return False
        rest = self.lines[block.last + 1 : after + 1]
        alone = in_card or after == len(self.lines) or any(line.is_heading for line in rest)
        return alone and self.lines[heading].box.name != "h1" and count_words(self.lines[heading].text) >= 3

    def _grow_forwards(self) -> None:
        longest = 0
        for block, _, after in self._with_neighbours():
            lines = [
                *takewhile(
                    lambda p: self._is_free(p) and not self._is_section(p, block),
                    range(block.last + 1, after),
                )
            ]
            own = [p for p in lines if block.card and p <= block.card.last]
            ended = any(link.role is Role.MORE for _, link in self.links[block.last])
            if block.has_headline and not ended and not self._is_closed(block):
                around = (block.card or self.lines[block.last].box).parent
                lines = [p for p in lines if not around or around.last < 0 or p <= around.last]
                own = self._blurb(block, lines, own, longest if after == len(self.lines) else len(lines))
                longest = max(longest, len(own))
            block.last += len(own)
            while block.last + 1 < after and self._shares(self.lines[block.last + 1], block):
                block.last += 1

    def _blurb(self, block: Block, lines: list[int], own: list[int], limit: int) -> list[int]:
        """In a flat layout, the lines up to the next story. The last story gets as many as the others have."""
        lines = [*takewhile(lambda p: p in own or not _acts(self.lines[p]), lines)]
        prose = next((p for p in lines if _is_prose(self.lines[p])), None)
        if len(self.blocks) == 1 or any(self.lines[b.first].is_heading for b in self.blocks[:1]):
            limit = max(limit, lines.index(prose) + 1 if prose is not None else 0)
        lines = lines[: max(limit, len(own))]
        while len(lines) > len(own) and (
            self.lines[lines[-1]].text.endswith(":")
            or (prose is not None and lines[-1] > prose and _is_label(self.lines[lines[-1]]))
            or (not self.lines[lines[-1]].text and not self._pictures_follow())
        ):
            lines.pop()
        return lines

    def _pictures_follow(self) -> bool:
        """Whether this newsletter sets a story's picture after its headline, as its last story shows."""
        following = self.lines[self.blocks[-1].last + 1 :][:2]
        return any(_is_picture(line) for line in following) and not (
            self.blocks[0].first and _is_picture(self.lines[self.blocks[0].first - 1])
        )

    def _add_pictures(self) -> None:
        """A picture above a story is the story's, unless it tops the newsletter and no other story has one."""
        pictured = [
            block
            for block, before, _ in self._with_neighbours()
            if block.first - 1 > before and _is_picture(self.lines[block.first - 1])
        ]
        for block in pictured:
            in_card = block.card is not None and block.card.first < block.first
            if in_card or (not self._is_closed(block) and pictured != self.blocks[:1]):
                block.first -= 1

    def _with_neighbours(self) -> list[tuple[Block, int, int]]:
        """Each block with the last line of the one before, and the first of the one after."""
        ends = [-1, *(block.last for block in self.blocks)]
        starts = [*(block.first for block in self.blocks[1:]), len(self.lines)]
        return list(zip(self.blocks, ends, starts, strict=False))

    def _is_free(self, position: int) -> bool:
        return position not in self.fixed and not self.lines[position].is_rule

    def _is_section(self, position: int, block: Block) -> bool:
        in_card = block.card is not None and position <= block.card.last
        return self.lines[position].is_heading and not (in_card and position - block.last <= 2)

    def _is_closed(self, block: Block) -> bool:
        """Whether the card is all there is to the story."""
        boxes = self.lines[block.first].box.outwards()
        return block.card is not None and (
            self._has_blurb(block, block.card)
            or any(
                box.name in _RECORDS and box.first >= block.card.first and box.last <= block.card.last
                for box in boxes
            )
        )

    def _has_blurb(self, block: Block, box: Box) -> bool:
        return any(map(_is_prose, self.lines[box.first : box.last + 1]))

    def _shares(self, line: Line, block: Block) -> bool:
        keys = [url_key(link.url) for entry in block.entries for link in entry.links]
        return _acts(line) and any(key in unquote(anchor.url) for anchor in line.anchors for key in keys)

    def _spans_of(self, gone: set[int]) -> Iterator[Span]:
        """For each line, the widest box that holds nothing else, so that no empty frame is left."""
        emptied: dict[Box, bool] = {}
        for position in gone:
            line = self.lines[position]
            span = line.span
            for box in line.box.outwards():
                if box not in emptied:
                    emptied[box] = gone.issuperset(range(box.first, box.last + 1))
                if not emptied[box]:
                    break
                if box.name not in ("td", "th"):  # a cell holds its neighbours in their columns
                    span = box.start, box.end
            yield self._with_rows(*span)

    def _with_rows(self, start: int, end: int) -> Span:
        """Widened so as to leave no empty row of source behind, nor two blank ones together."""
        source = self.layout.source
        indent = start
        while indent and source[indent - 1] in " \t":
            indent -= 1
        if indent and source[indent - 1] != "\n":
            return start, end
        if source[end - 1] != "\n" or source.endswith(("\n\n", "\n\r\n"), 0, indent):
            if rest := _BLANK_ROW.match(source, end):
                return indent, rest.end()
        elif blank := re.search(r"(?<=\n)\s*\n$", source[start:end]):
            return start, start + blank.start()  # the last item of a list owns the blank row after it
        return start, end


def _is_prose(line: Line) -> bool:
    return count_words(line.unlinked) >= PROSE_WORDS and not line.is_heading


def _is_label(line: Line) -> bool:
    """Whether it is a few words and no sentence, such as the name of a section or a source."""
    return line.text.endswith(":") or (
        0 < count_words(line.text) < HEADLINE_WORDS and line.text[-1] not in ".!?…"
    )


def _is_picture(line: Line) -> bool:
    return line.has_image and not line.text and not line.anchors


def _acts(line: Line) -> bool:
    return any(is_action_link(anchor.url, anchor.text or anchor.alt) for anchor in line.anchors)
