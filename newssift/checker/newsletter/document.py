"""A newsletter as its reader sees it: lines of words, pictures and links, in nested boxes.

Each part knows its place in the source, so that it can be cut out while the rest stays byte for byte.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from corpus.errors import NewssiftError

MAX_LINES = 100_000  # a long newsletter has some hundreds

Span = tuple[int, int]


@dataclass(eq=False, slots=True)
class Box:
    """An HTML element, or a paragraph, list or quotation of Markdown or plain text."""

    name: str
    start: int
    end: int
    parent: "Box | None" = None
    first: int = -1  # the positions of its first and last lines
    last: int = -1
    is_footer: bool = False

    def outwards(self) -> Iterator["Box"]:
        """This box and those around it, short of the whole document."""
        box = self
        while box.parent and box.name not in ("html", "body"):
            yield box
            box = box.parent


@dataclass(eq=False, slots=True)
class Anchor:
    url: str
    span: Span
    markup: list[Span]  # what makes its words a link
    text: str = ""
    alt: str = ""  # of its picture


@dataclass(eq=False, slots=True)
class Line:
    box: Box
    span: Span
    text: str = ""
    unlinked: str = ""  # the part of the text that is outside links
    anchors: list[Anchor] = field(default_factory=list)
    has_image: bool = False
    is_heading: bool = False  # or all in bold
    is_rule: bool = False


@dataclass(slots=True)
class Layout:
    source: str
    lines: list[Line] = field(default_factory=list)
    definitions: list[tuple[str, Span]] = field(default_factory=list)  # of Markdown's reference links
    spacers: dict[int, int] = field(default_factory=dict)  # where each empty paragraph or row starts and ends

    def add(self, line: Line) -> None:
        refuse_too_many_lines(len(self.lines) + 1)
        line.text = " ".join(line.text.split())
        for anchor in line.anchors:
            anchor.text = " ".join(anchor.text.split())
        for box in line.box.outwards():
            box.first, box.last = len(self.lines) if box.first < 0 else box.first, len(self.lines)
        self.lines.append(line)


def refuse_too_many_lines(lines: int) -> None:
    if lines > MAX_LINES:
        raise NewssiftError(f"A newsletter can have {MAX_LINES:,} lines at most. A table has no limit.")


def cut(source: str, spans: Iterable[Span]) -> str:
    """The source without these spans, which may overlap."""
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(source[position:start])
        position = max(position, end)
    return "".join(kept) + source[position:]
