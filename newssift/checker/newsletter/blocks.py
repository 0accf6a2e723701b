"""Finds each story's block in a newsletter: its headline, blurb, picture and buttons.

When in doubt a line is left out: a leftover label does less harm than a lost greeting or another's blurb.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from corpus.utils.text import count_words
from corpus.utils.urls import url_key
from crawler.url_rules.action_links import is_action_link
from newssift.checker.newsletter.article_links import HEADLINE_WORDS, PROSE_WORDS, Entry, Role, is_small_print
from newssift.checker.newsletter.document import Box, Line

_GREETING = re.compile(
    r"(?:hi|hello|dear|good (?:morning|afternoon|evening)|welcome to|(?:kind|best|warm) (?:regards|wishes)"
    r"|regards|cheers|thanks?(?: you)? for reading|that(?:.s| is) (?:all|it)|see you|until next"
    r"|have a (?:good|great|nice)|here (?:is|are) (?:your|today|this week)|p\.s|sponsored by"
    r"|advertisement)\b|(?:best|thanks),",
    re.IGNORECASE,
)
_WHOLE_BOXES = ("li", "article", "a")  # a story in one of these does not go on outside it


@dataclass(eq=False, slots=True)
class Block:
    """The lines from `first` to `last`, which present one story or, if they share a line, several."""

    entries: set[Entry]
    first: int
    last: int
    has_headline: bool  # that is a link
    card: Box | None = None  # the widest box that holds this block and no other

    def in_card(self, position: int) -> bool:
        return self.card is not None and self.card.first <= position <= self.card.last


def find_blocks(lines: list[Line], entries: list[Entry]) -> list[Block]:
    finder = _Finder(lines, entries)
    finder.fix_common_buttons()
    finder.find_cards()
    finder.grow_backwards()
    finder.grow_forwards()
    finder.add_pictures()
    return finder.blocks


class _Finder:
    def __init__(self, lines: list[Line], entries: list[Entry]) -> None:
        self.lines = lines
        self.roles: dict[int, dict[Role, set[Entry]]] = defaultdict(dict)
        for entry in entries:
            for link in entry.links:
                self.roles[link.position].setdefault(link.role, set()).add(entry)
        self.fixed = {  # the lines that are no story's
            position
            for position, line in enumerate(lines)
            if position not in self.roles and (is_small_print(line) or _GREETING.match(line.text))
        }
        self.blocks: list[Block] = []
        for position, roles in sorted(self.roles.items()):
            shown = roles.get(Role.HEADLINE) or set().union(*roles.values())
            block = Block(shown, position, position, Role.HEADLINE in roles)
            if self.blocks and self._continues(self.blocks[-1], block):
                self.blocks[-1].last = position
                self.blocks[-1].has_headline |= block.has_headline
            else:
                self.blocks.append(block)

    def fix_common_buttons(self) -> None:
        """Share buttons are the newsletter's, unless they name the story above or every story has some."""
        buttons = {
            block: [p for p in range(block.last + 1, after) if p not in self.fixed and _acts(self.lines[p])]
            for block, _, after in self._with_neighbours()
        }
        if len(buttons) < 2 or not all(buttons.values()):
            for block, positions in buttons.items():
                self.fixed.update(p for p in positions if not _shares(self.lines[p], block))

    def find_cards(self) -> None:
        for block, before, after in self._with_neighbours():
            for box in self.lines[block.first].box.outwards():
                if box.first <= before or box.last >= after:
                    break
                if not self.fixed.isdisjoint(range(box.first, box.last + 1)):
                    break
                if box.last >= block.last:
                    block.card = box
                # No neighbour shows where a lone story ends.
                is_whole = block.has_headline or (box.first < block.first and box.name != "ul")
                if len(self.blocks) == 1 and is_whole and self._is_closed(block):
                    break

    def grow_backwards(self) -> None:
        """Where the link ends a story, as "Read more" does, its headline and blurb come before it."""
        longest = 1
        for block, before, after in reversed(self._with_neighbours()):
            above = list(takewhile(self._is_free, range(block.first - 1, before, -1)))
            heading = next((p for p in above if self.lines[p].is_heading), -1)
            own = [p for p in above if block.in_card(p) and p > heading]
            if block.has_headline:
                own = [p for p in own[:1] if _is_label(self.lines[p])]
            elif heading >= 0 and self._is_headline(heading, block, after):
                own = [p for p in above if p >= heading]
            elif not own and not self._has_words(block) and not self._is_closed(block):
                own = list(takewhile(lambda p: not _is_label(self.lines[p]), above))
                own = [p for p in own if p > heading]
                if before < 0 or own[-1:] != [before + 1]:  # an introduction may come before it
                    own = own[:longest]
            longest = max(longest, len(own))
            block.first -= len(own)

    def grow_forwards(self) -> None:
        longest = 0
        for block, _, after in self._with_neighbours():
            below = list(self._below(block, after))
            own = [p for p in below if block.in_card(p)]
            if block.has_headline and Role.MORE not in self.roles[block.last] and not self._is_closed(block):
                # A farewell may follow the last story, so that one gets as many lines as the others have.
                own = self._blurb(below, len(own), longest if after == len(self.lines) else len(below))
                longest = max(longest, len(own))
            block.last += len(own)
            while block.last + 1 < after and _shares(self.lines[block.last + 1], block):
                block.last += 1

    def add_pictures(self) -> None:
        """A picture above a story is the story's, unless it may be the newsletter's masthead."""
        pictured = [
            block
            for block, before, _ in self._with_neighbours()
            if block.first - 1 > before and _is_picture(self.lines[block.first - 1])
        ]
        for block in pictured:
            masthead = pictured == self.blocks[:1] and not any(
                x.is_heading for x in self.lines[: block.first]
            )
            if block.in_card(block.first - 1) or not (masthead or self._is_closed(block)):
                block.first -= 1

    def _continues(self, block: Block, later: Block) -> bool:
        between = range(block.last + 1, later.first)
        if not all(map(self._is_free, between)):
            return False
        if block.entries & later.entries:
            return not (block.has_headline and later.has_headline) or len(between) < 2
        # A link within the blurb under a headline is part of that story's block.
        line = self.lines[block.last]
        return (
            block.has_headline
            and set(self.roles[later.first]) == {Role.MENTION}
            and not _is_prose(line)
            and not any(self.lines[p].is_heading or _is_prose(self.lines[p]) for p in between)
            and not any(box.name in _WHOLE_BOXES and box.last < later.first for box in line.box.outwards())
        )

    def _is_headline(self, heading: int, block: Block, after: int) -> bool:
        """Whether a heading is this story's, and not a section's or the newsletter's."""
        line = self.lines[heading]
        if any(box.name == "h1" for box in line.box.outwards()) or count_words(line.text) < 3:
            return False
        if block.in_card(heading):
            return True
        if Role.MENTION in self.roles[block.first] or self._is_whole_box(block):
            return False
        return after == len(self.lines) or any(x.is_heading for x in self.lines[block.last + 1 : after + 1])

    def _below(self, block: Block, after: int) -> Iterator[int]:
        """The lines after a block, up to the next story or section, or the end of the box around it."""
        boxes = (block.card or self.lines[block.first].box).outwards()
        around = next((box for box in boxes if box is not block.card and box.last >= block.last), None)
        for position in range(block.last + 1, min(after, around.last + 1) if around else after):
            line, in_card = self.lines[position], block.in_card(position)
            is_subheading = in_card and position - block.last <= 2
            if not self._is_free(position) or (line.is_heading and not is_subheading):
                return
            if _acts(line) and not in_card:
                return
            yield position

    def _blurb(self, below: list[int], least: int, most: int) -> list[int]:
        """In a flat layout, those of the lines below a headline that do not lead in to what follows."""
        prose = next((n for n, position in enumerate(below, 1) if _is_prose(self.lines[position])), 0)
        if len(self.blocks) == 1 or self.lines[self.blocks[0].first].is_heading:
            most = max(most, prose)
        own = below[: max(least, most)]
        if own and (box := self.lines[own[-1]].box).name == "p":  # a paragraph is not cut in two
            own = [position for position in below if position <= box.last]
        while len(own) > least:
            line = self.lines[own[-1]]
            is_label = line.text.endswith(":") or (0 < prose < len(own) and _is_label(line))
            if not is_label and (line.text or self._pictures_follow()):
                break
            own.pop()
        return own

    def _pictures_follow(self) -> bool:
        """Whether this newsletter sets pictures after headlines, as its first and last stories show."""
        first, last = self.blocks[0].first, self.blocks[-1].last
        leads = any(map(_is_picture, self.lines[first - 1 : first]))
        return not leads and any(map(_is_picture, self.lines[last + 1 : last + 4]))

    def _with_neighbours(self) -> list[tuple[Block, int, int]]:
        """Each block with the last line of the one before, and the first of the one after."""
        ends = [-1, *(block.last for block in self.blocks)]
        starts = [*(block.first for block in self.blocks[1:]), len(self.lines)]
        return list(zip(self.blocks, ends, starts, strict=False))

    def _is_free(self, position: int) -> bool:
        return position not in self.fixed and not self.lines[position].is_rule

    def _has_words(self, block: Block) -> bool:
        return count_words(self.lines[block.first].unlinked) >= HEADLINE_WORDS

    def _is_closed(self, block: Block) -> bool:
        """Whether the card is all there is to the story."""
        inside = self.lines[block.card.first : block.card.last + 1] if block.card else []
        return any(map(_is_prose, inside)) or self._is_whole_box(block)

    def _is_whole_box(self, block: Block) -> bool:
        boxes = self.lines[block.first].box.outwards()
        return any(
            box.name in _WHOLE_BOXES and block.in_card(box.first) and block.in_card(box.last) for box in boxes
        )


def _is_prose(line: Line) -> bool:
    return count_words(line.unlinked) >= PROSE_WORDS and not line.is_heading


def _is_label(line: Line) -> bool:
    """Whether it is a few words and no sentence, such as the name of a section or a source."""
    is_short = 0 < count_words(line.text) < HEADLINE_WORDS
    return line.text.endswith(":") or (is_short and line.text[-1] not in ".!?…")


def _is_picture(line: Line) -> bool:
    return line.has_image and not line.text and not line.anchors


def _acts(line: Line) -> bool:
    return any(is_action_link(anchor.url, anchor.text or anchor.alt) for anchor in line.anchors)


def _shares(line: Line, block: Block) -> bool:
    """Whether a line's buttons pass on this very story."""
    keys = [url_key(link.url) for entry in block.entries for link in entry.links]
    return _acts(line) and any(key in unquote(anchor.url) for anchor in line.anchors for key in keys)
