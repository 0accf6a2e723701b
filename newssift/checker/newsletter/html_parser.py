"""Lays out HTML. The standard library's parser is used since it alone tells where each tag stands."""

import re
from html.parser import HTMLParser

from corpus.errors import NewssiftError
from newssift.checker.newsletter.document import BOLD, PLAIN, Anchor, Box, Layout, Line

MAX_DEPTH = 500  # Chromium flattens whatever is deeper than 512

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl",
    "dt", "figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "nav", "ol", "p",
    "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_UNSEEN = {"script", "style", "title", "template"}
# The open elements that a start tag ends, and those past which it does not look.
_IMPLIED_ENDS = {
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"tr", "table"})),
    **{name: ({name}, {"table"}) for name in ("tr", "a")},
    "li": ({"li"}, {"ul", "ol", "table"}),
}
_BOLD_STYLE = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")
_BARE_URL = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)]")


def html_layout(source: str) -> Layout:
    parser = _Parser(source)
    parser.feed(source)
    # Browsers ignore a tag that never ends, and `close` would search to the end from every `<` in it.
    if not parser.rawdata.startswith("<"):
        parser.close()
    parser.end_boxes(1, len(source))
    parser.end_line(len(source))
    return parser.layout


class _Parser(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.layout = Layout(source)
        self.row_starts = [0, *(newline.end() for newline in re.finditer("\n", source))]
        self.boxes = [Box("", 0, len(source))]
        self.ranks, self.after_blank = [PLAIN], False  # a rank for each open box
        self.anchor: Anchor | None = None
        self.line: Line | None = None

    @property
    def position(self) -> int:
        row, column = self.getpos()
        return self.row_starts[row - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        start = self.position
        end = start + len(self.get_starttag_text() or "")
        if tag in _BLOCKS:
            self.end_boxes(self.depth_of({"p"}, _BLOCKS), start)
            self.end_line(start)
        if tag in _IMPLIED_ENDS:
            self.end_boxes(self.depth_of(*_IMPLIED_ENDS[tag]), start)
        if tag == "br" and not self.line:
            self.layout.spacers[start], self.after_blank = end, True
        elif tag == "br":
            self.end_line(end)
        elif tag == "hr":
            self.layout.add(Line(self.boxes[-1], (start, end), is_rule=True))
        elif tag == "img" and given.get("height") not in ("0", "1") and given.get("width") not in ("0", "1"):
            self.current_line()
            if self.anchor:
                self.anchor.alt = given.get("alt", "")
        elif tag == "img":  # a tracking pixel goes with what it follows
            self.layout.spacers[start] = end
        elif tag == "meta":
            self.layout.hidden.append((start, end))
        if tag not in _EMPTY:
            self.start_box(Box(tag, start, end, self.boxes[-1]), given)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)  # HTML ignores the slash

    def handle_endtag(self, tag: str) -> None:
        if depth := self.depth_of({tag}, {"table"}):  # a stray one closes nothing outside its table
            self.end_boxes(depth + 1, self.position)
            self.end_boxes(depth, self.position, self.layout.source.find(">", self.position) + 1)

    def handle_data(self, data: str) -> None:
        if self.boxes[-1].name in _UNSEEN or (not self.line and not data.strip()):
            return
        line = self.current_line()
        if any(map(str.isalnum, data)):
            if not any(map(str.isalnum, line.text)):
                line.rank, line.opens_bold = self.ranks[-1], self.ranks[-1] < PLAIN
            line.rank = max(line.rank, self.ranks[-1])
        line.text += data
        if self.anchor:
            self.anchor.text += data
            return
        line.unlinked += _BARE_URL.sub(" ", data)
        for url in _BARE_URL.findall(data):
            start = max([self.position, *(anchor.span[1] for anchor in line.anchors[-1:])])
            if found := _BARE_URL.search(self.layout.source, start):
                line.anchors.append(Anchor(url, found.span(), url))

    def handle_comment(self, data: str) -> None:
        end = self.layout.source.find(">", self.position + len(data)) + 1
        self.layout.hidden.append((self.position, end))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        return self.parse_bogus_comment(i)  # as browsers read Outlook's <![if ...]>

    def start_box(self, box: Box, given: dict[str, str]) -> None:
        if len(self.boxes) > MAX_DEPTH:
            raise NewssiftError(f"This HTML is nested more than {MAX_DEPTH} elements deep.")
        self.boxes.append(box)
        box.look = " ".join(given.get(name, "") for name in ("id", "class", "style"))
        box.spans_rows = given.get("rowspan", "1") != "1"
        is_bold = box.name in ("b", "strong") or _BOLD_STYLE.search(box.look)
        rank = int(box.name[1]) if box.name in _HEADINGS else BOLD if is_bold else PLAIN
        self.ranks.append(min(rank, self.ranks[-1]))
        if box.name == "a" and given.get("href"):
            self.anchor = Anchor(given["href"], (box.start, box.end))

    def current_line(self) -> Line:
        if not self.line:
            self.line = Line(self.boxes[-1], (self.position, self.position))
        if self.anchor and self.anchor not in self.line.anchors[-1:]:
            self.line.anchors.append(self.anchor)
        return self.line

    def end_line(self, end: int) -> None:
        if self.line:
            self.line.span = self.line.span[0], end
            self.layout.add(self.line, self.after_blank)
            self.line, self.after_blank = None, False
            if self.anchor and (self.anchor.text or self.anchor.alt):  # a link around several lines
                self.anchor = Anchor(self.anchor.url, self.anchor.span)

    def depth_of(self, names: set[str], limits: set[str]) -> int:
        """Of the innermost open element with one of the names, or 0 if one of the limits is nearer."""
        depths = reversed(range(len(self.boxes)))
        depth = next((d for d in depths if self.boxes[d].name in names or self.boxes[d].name in limits), 0)
        return depth if self.boxes[depth].name in names else 0

    def end_boxes(self, depth: int, content_end: int, end: int = 0) -> None:
        """Close the open elements from this depth inwards. At depth 0 there is none to close."""
        while len(self.boxes) > depth > 0:
            box = self.boxes[-1]
            box.end = end or content_end
            if box.name in _BLOCKS:
                self.end_line(content_end)
                if box.first < 0 and box.name in ("p", "div", "tr"):
                    self.layout.spacers[box.start], self.after_blank = box.end, True
            elif box.name in _UNSEEN - {"style"}:
                self.layout.hidden.append((box.start, box.end))
            elif self.line and self.line.box is box and box.parent:
                # The line goes on outside the inline element that it began in.
                self.line.box, self.line.span = box.parent, (box.start, box.end)
            if box.name == "a" and self.anchor:
                self.anchor.span = box.start, box.end
                self.anchor = None
            self.ranks.pop()
            self.boxes.pop()
