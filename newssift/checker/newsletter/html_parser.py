"""Lays out HTML. The standard library's parser is used since it alone tells where each tag stands."""

import re
from html.parser import HTMLParser

from corpus.errors import NewssiftError
from newssift.checker.newsletter.document import Anchor, Box, Layout, Line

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
    "li": ({"li"}, {"ul", "ol", "table"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"tr", "table"})),
    "tr": ({"tr"}, {"table"}),
    "a": ({"a"}, {"table"}),
}
_FOOTER_NAME = re.compile(
    r"(?:(?:template|e?mail|page|site|newsletter)[_-]?)?footer(?:[_-]?(?:content|text))?"
)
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
        self.bold: list[Box] = []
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
            self.end_open({"p"}, _BLOCKS, start)
            self.end_line(start)
        if tag in _IMPLIED_ENDS:
            self.end_open(*_IMPLIED_ENDS[tag], start)
        if tag == "br" and not self.line:
            self.layout.spacers[start] = end
        elif tag == "br":
            self.end_line(end)
        elif tag == "hr":
            self.layout.add(Line(self.boxes[-1], (start, end), is_rule=True))
        elif tag == "img" and given.get("height") not in ("0", "1") and given.get("width") not in ("0", "1"):
            self.current_line().has_image = True
            if self.anchor:
                self.anchor.alt = given.get("alt", "")
        if tag not in _EMPTY:
            self.start_box(Box(tag, start, end, self.boxes[-1]), given)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)  # HTML ignores the slash

    def handle_endtag(self, tag: str) -> None:
        # A stray end tag cannot close anything outside its table.
        depth = self.depth_of({tag}, {"table"})
        if depth is not None:
            end = self.layout.source.find(">", self.position) + 1
            self.end_boxes(depth + 1, self.position)
            self.end_boxes(depth, self.position, end)

    def handle_data(self, data: str) -> None:
        if self.boxes[-1].name in _UNSEEN or (not self.line and not data.strip()):
            return
        line = self.current_line()
        if any(map(str.isalnum, data)):
            line.is_heading = bool(self.bold) and (line.is_heading or not any(map(str.isalnum, line.text)))
        line.text += data
        if self.anchor:
            self.anchor.text += data
            return
        line.unlinked += _BARE_URL.sub(" ", data)
        for url in _BARE_URL.findall(data):
            if found := _BARE_URL.search(self.layout.source, self.after_anchors(line)):
                line.anchors.append(Anchor(url, found.span(), [found.span()], url))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        return self.parse_bogus_comment(i)  # as browsers read Outlook's <![if ...]>

    def after_anchors(self, line: Line) -> int:
        return max(self.position, line.anchors[-1].span[1] if line.anchors else 0)

    def start_box(self, box: Box, given: dict[str, str]) -> None:
        if len(self.boxes) > MAX_DEPTH:
            raise NewssiftError(f"This HTML is nested more than {MAX_DEPTH} elements deep.")
        self.boxes.append(box)
        names = f"{given.get('id', '')} {given.get('class', '')}".lower().split()
        box.is_footer = box.name == "footer" or any(map(_FOOTER_NAME.fullmatch, names))
        if box.name in _HEADINGS or box.name in ("b", "strong") or _BOLD_STYLE.search(given.get("style", "")):
            self.bold.append(box)
        if box.name == "a" and given.get("href"):
            self.anchor = Anchor(given["href"], (box.start, box.end), [(box.start, box.end)])

    def current_line(self) -> Line:
        if not self.line:
            self.line = Line(self.boxes[-1], (self.position, self.position))
        if self.anchor and self.anchor not in self.line.anchors[-1:]:
            self.line.anchors.append(self.anchor)
        return self.line

    def end_line(self, end: int) -> None:
        if self.line:
            self.line.span = self.line.span[0], end
            self.layout.add(self.line)
            self.line = None
            if self.anchor and (self.anchor.text or self.anchor.alt):  # a link around several lines
                self.anchor = Anchor(self.anchor.url, self.anchor.span, self.anchor.markup)

    def depth_of(self, names: set[str], limits: set[str]) -> int | None:
        for depth in range(len(self.boxes) - 1, 0, -1):
            if self.boxes[depth].name in names:
                return depth
            if self.boxes[depth].name in limits:
                break
        return None

    def end_open(self, names: set[str], limits: set[str], position: int) -> None:
        if depth := self.depth_of(names, limits):
            self.end_boxes(depth, position)

    def end_boxes(self, depth: int, content_end: int, end: int = 0) -> None:
        """Close the open elements from this depth inwards."""
        while len(self.boxes) > depth:
            box = self.boxes[-1]
            box.end = end or content_end
            if box.name in _BLOCKS:
                self.end_line(content_end)
                if box.first < 0 and box.name in ("p", "div", "tr"):
                    self.layout.spacers[box.start] = box.end
            elif self.line and self.line.box is box and box.parent:
                # The line goes on outside the inline element that it began in.
                self.line.box, self.line.span = box.parent, (box.start, box.end)
            if box.name == "a" and self.anchor:
                self.anchor.span = box.start, box.end
                self.anchor.markup.append((content_end, box.end))
                self.anchor = None
            if box in self.bold[-1:]:
                self.bold.pop()
            self.boxes.pop()
