"""A newsletter as its reader sees it: lines of words, pictures and links, in nested boxes.

Each part knows its place in the source, so that it can be cut out while the rest stays byte for byte.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from corpus.errors import NewssiftError
from corpus.utils.text import count_words

MAX_LINES = 100_000  # a long newsletter has some hundreds
HEADLINE_WORDS = 4  # fewer than on a front page, since a newsletter has few menus
BOLD, PLAIN = 7, 8  # the ranks below those of headings, which are 1 to 6

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"(?:[.…。:]\W*|.{120})$")


@dataclass(eq=False, slots=True)
class Box:
    """An HTML element, or a paragraph, list or quotation of Markdown or plain text."""

    name: str
    start: int
    end: int
    parent: Box | None = None
    first: int = -1  # the positions of its first and last lines
    last: int = -1
    look: str = ""  # its id, classes and inline style
    spans_rows: bool = False

    def outwards(self) -> Iterator[Box]:
        """This box and those around it, short of the whole document."""
        box = self
        while box.parent and box.name not in ("html", "body"):
            yield box
            box = box.parent


@dataclass(eq=False, slots=True)
class Anchor:
    url: str
    span: Span
    text: str = ""
    alt: str = ""  # of its picture
    story: str = ""  # the clean URL, if it may lead to one
    role: Literal["headline", "mention", "bare", "picture"] = "picture"  # bare: "Read more", or a URL
    is_opaque: bool = False  # as a click tracker's address is
    stands_alone: bool = True  # or counts only within a story


@dataclass(eq=False, slots=True)
class Line:
    box: Box
    span: Span
    text: str = ""
    unlinked: str = ""  # the part of the text that is outside links
    anchors: list[Anchor] = field(default_factory=list)
    rank: int = PLAIN
    opens_bold: bool = False
    is_rule: bool = False
    is_boilerplate: bool = False  # a greeting, small print or a line of the contents
    # From the line above: minus the number of boxes that hold both, a rule, a blank line.
    separation: tuple[int, bool, bool] = (0, False, False)
    path: tuple[str, ...] = ()  # the names of its boxes
    style: object = None
    kind: str = ""  # picture, label, title or prose

    @property
    def links(self) -> list[Anchor]:
        return [anchor for anchor in self.anchors if anchor.story]

    @property
    def shape(self) -> tuple[object, ...]:
        """What the matching lines of two stories share."""
        return self.style, self.kind, bool(self.anchors) and self.kind != "prose"


@dataclass(slots=True)
class Layout:
    source: str
    lines: list[Line] = field(default_factory=list)
    hidden: list[Span] = field(default_factory=list)  # comments, metadata, and the URLs of footnotes
    spacers: dict[int, int] = field(default_factory=dict)  # where each empty paragraph or row starts and ends

    def add(self, line: Line, after_blank: bool = False) -> None:
        limit_lines(len(self.lines) + 1)
        line.text = " ".join(line.text.split())
        boxes = list(line.box.outwards())
        # A rule that underlines a heading separates nothing.
        line.is_rule &= not (self.lines and self.lines[-1].rank < PLAIN and not self.lines[-1].anchors)
        ruled = line.is_rule or any(above.is_rule for above in self.lines[-1:])
        line.separation = -sum(box.first >= 0 for box in boxes), ruled, after_blank and not ruled
        line.path, line.kind = tuple(box.name for box in boxes), _kind(line)
        line.style = line.path, line.rank, line.opens_bold
        for box in boxes:
            box.first, box.last = len(self.lines) if box.first < 0 else box.first, len(self.lines)
        self.lines.append(line)


def _kind(line: Line) -> str:
    if count_words(re.sub(r"https?://\S+", "", line.text[:2000])) < HEADLINE_WORDS:
        return "label" if line.text else "picture"
    words = line.unlinked.strip() or line.text
    return "prose" if line.rank >= BOLD and _SENTENCE_END.search(words[-120:]) else "title"


def limit_lines(lines: int) -> None:
    if lines > MAX_LINES:
        raise NewssiftError(f"A newsletter can have {MAX_LINES:,} lines at most. A table has no limit.")


def cut(source: str, spans: Iterable[Span]) -> str:
    """The source without these spans, which may overlap."""
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(source[position:start])
        position = max(position, end)
    return "".join(kept) + source[position:]
