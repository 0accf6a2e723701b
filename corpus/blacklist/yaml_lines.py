"""Changes the lines of the list's YAML, and leaves every other line as it was typed."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from corpus.blacklist.parser import compose, items, parse_entry
from corpus.blacklist.sites import SECTIONS, Section, Site
from corpus.utils.text import printable

USUAL_DASH = "  - "

_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])")  # as libyaml counts them
_DASH = re.compile(r" *-(?: +(?=[^\s#]))?")
_COMMENT = re.compile(r"(?<!\S)#.*")
_PLAIN = re.compile(r"[^\W\d](?:[\w./@%=&+~?,;()'-]|:(?=\S)| (?=\w))*")
_KEYWORDS = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}

Place = tuple[int, int]  # line and column, from 0


def rewrite(
    text: str,
    removed: Collection[str],
    added: Sequence[Site],
    carried: Mapping[str, Section],
    amended: Mapping[str, Site],
) -> str:
    """A valid list without the `removed` sites, with the `added`, and the `carried` in other sections.

    A carried entry takes its lines along. A removed one leaves its comments behind. An `amended` one is
    written anew in its place, below its comments.
    """
    targets = {site.section for site in added} | set(carried.values())
    draft = _Draft(text)
    names, unwritten = {*removed, *carried, *amended}, dict(amended)
    leaving = draft.entries_of(names)
    if draft.make_blocks(targets | {section for section, _, _ in leaving}):
        draft = _Draft(draft.text())
        leaving = draft.entries_of(names)
    arriving: dict[Section, list[str]] = defaultdict(list)
    for section, name, node in leaving:
        lines = draft.cut(node, leave_comments=name not in carried)
        if name in unwritten:  # a site's repeated entries become one
            draft.write_at(node, _entry_lines(unwritten.pop(name), draft.dash(section)))
        elif name in carried:
            arriving[carried[name]] += _reindented(lines, draft.dash(carried[name]))
    for section in SECTIONS:
        dash = draft.dash(section)
        new = (line for site in added if site.section == section for line in _entry_lines(site, dash))
        if section in targets:
            draft.append(section, [*arriving[section], *new])
    return draft.text()


class _Draft:
    """Lines keep their numbers, and so the nodes' marks stay true, until `text` joins them."""

    def __init__(self, text: str) -> None:
        self.newline = first[0] if (first := re.search(r"\r\n?|\n", text)) else "\n"
        self.unfinished = bool(text) and not text.endswith(("\n", "\r"))
        self.typed: list[str] = _LINE.findall(text + self.newline * self.unfinished)
        self.lines = [*self.typed, ""]
        self.inserted: dict[int, str] = defaultdict(str)  # before each line
        root = compose(text)
        pairs = root.value if isinstance(root, MappingNode) else []
        self.sections: dict[str, tuple[Node, Node]] = {k.value.strip().lower(): (k, v) for k, v in pairs}
        self.margin = " " * pairs[0][0].start_mark.column if pairs else ""

    def text(self) -> str:
        text = "".join(self.inserted.get(number, "") + line for number, line in enumerate(self.lines))
        return text.removesuffix(self.newline) if self.unfinished else text

    def entries_of(self, names: Collection[str]) -> list[tuple[Section, str, Node]]:
        return [
            (section, name, node)
            for section in SECTIONS
            if names and section in self.sections
            for node in items(self.sections[section][1])
            if (name := parse_entry(node, section).name) in names
        ]

    def dash(self, section: str) -> str:
        """What comes before an entry in this section, or failing that in any other."""
        for name in (section, *SECTIONS):
            if name in self.sections and _is_block(value := self.sections[name][1]):
                dash = _dash_of(self.typed[self._span(value.value[-1])[0]])
                return dash if dash.endswith(" ") else dash + " "
        return self.margin + USUAL_DASH

    def make_blocks(self, sections: Iterable[str]) -> bool:
        """Give a dash to each entry of such sections as `fake: [a, b]`. False if none needed it."""
        pairs = {name: self.sections[name] for name in sections if name in self.sections}
        others = {name: pair for name, pair in pairs.items() if not _is_block(pair[1]) and _has_text(pair[1])}
        for name, (key, value) in others.items():
            first, last, dash = _start(key)[0], self._end(value)[0], self.dash(name)
            rows: dict[int, list[str]] = defaultdict(list)
            for node in items(value):
                rows[_start(node)[0]] += self._with_dash(node, dash)
            rows[first].insert(0, self.typed[first][: _end_mark(key)[1]] + ":")
            inside = {n for node in items(value) for n in range(_start(node)[0], self._end(node)[0])}
            comments = self._comments(value, range(first, last + 1))
            for number in range(first, last + 1):
                if number in inside:
                    pass  # the entry has taken this line along whole
                elif number in comments and rows[number]:
                    rows[number][-1] += "  " + comments[number]
                elif number in comments:
                    rows[number] = [" " * dash.index("-") + comments[number]]
                elif not self.typed[number].strip():
                    continue
                self.lines[number] = self._joined(rows[number])
        return bool(others)

    def cut(self, node: Node, leave_comments: bool) -> list[str]:
        span = self._span(node)
        comments = self._comments(node, span)
        lines = [self.typed[number].rstrip("\r\n") for number in span]
        for number, line in zip(span, lines, strict=True):
            left = [_indent(line) + comments[number]] if leave_comments and number in comments else []
            self.lines[number] = self._joined(left)
        return lines

    def write_at(self, node: Node, lines: Iterable[str]) -> None:
        """Put lines where an entry was cut."""
        self.lines[self._span(node)[-1]] += self._joined(lines)

    def append(self, section: str, lines: list[str]) -> None:
        if section not in self.sections:
            closings = [n for n, line in enumerate(self.typed) if re.match(r"\.\.\.\s", line)]
            at = closings[0] if closings else len(self.typed)
            self.inserted[at] += self._joined([f"{self.margin}{section}:", *lines])
            return
        key, value = self.sections[section]
        at = self._span(value.value[-1]).stop if _is_block(value) else _start(key)[0] + 1
        # Comments deeper than the dash go on from the last entry. Any others may head what follows.
        while at < len(self.typed) and re.match(
            rf" {{{self.dash(section).index('-') + 1},}}#", self.typed[at]
        ):
            at += 1
        self.inserted[at] = self._joined(lines) + self.inserted[at]

    def _with_dash(self, node: Node, dash: str) -> list[str]:
        (first, column), (last, end) = _start(node), self._end(node)
        lines = [line.rstrip("\r\n") for line in self.typed[first : last + 1]]
        lines[-1] = lines[-1][:end]
        return [dash + lines[0][column:], *(_shifted(line, column, len(dash)) for line in lines[1:])]

    def _span(self, node: Node) -> range:
        """The lines of an entry in a block, from its dash to its last value."""
        first = _start(node)[0]
        while first and not self.typed[first].lstrip().startswith("-"):
            first -= 1
        return range(first, max(first, self._end(node)[0]) + 1)

    def _end(self, node: Node) -> Place:
        """Where a node's own text ends. A block's mark lies past the comments and blank lines that follow."""
        if isinstance(node, CollectionNode) and not node.flow_style:
            return max(map(self._end, _children(node)))
        line, column = _end_mark(node)
        if isinstance(node, ScalarNode) and node.style in ("|", ">"):
            while line == len(self.typed) or not self.typed[line][:column].strip():
                line -= 1
                column = len(self.typed[line].rstrip("\r\n"))
        return line, column

    def _comments(self, node: Node, numbers: range) -> dict[int, str]:
        """The comment on each of a node's lines. A `#` within a value begins none."""
        value_ends: dict[int, int] = {}
        for scalar in _scalars(node):
            (first, _), (last, column) = _start(scalar), self._end(scalar)
            below_header = first + (scalar.style in ("|", ">"))
            value_ends |= {number: len(self.typed[number]) for number in range(below_header, last)}
            value_ends[last] = column
        found = {n: _COMMENT.search(self.typed[n], value_ends.get(n, 0)) for n in numbers}
        return {number: comment[0].rstrip() for number, comment in found.items() if comment}

    def _joined(self, lines: Iterable[str]) -> str:
        return "".join(line + self.newline for line in lines)


def _entry_lines(site: Site, dash: str) -> Iterator[str]:
    details = [f"note: {_scalar(site.note)}"] if site.note else []
    details += [] if site.crawl else ["crawl: false"]
    for key, values in (("also", site.also), ("feeds", site.feeds)):
        if values:
            details += [f"{key}:", *(USUAL_DASH + _scalar(str(value)) for value in values)]
    for start in site.starts:
        keys = details if start.site_name() == site.name else ["only: true", *details]
        yield dash + "site: " * bool(keys) + _scalar(str(start))
        yield from (" " * len(dash) + key for key in keys)
        details = []


def _scalar(value: str) -> str:
    is_domain = re.fullmatch(r"[a-z0-9.-]+\.[a-z]+", value)  # which may start with a digit
    if is_domain or (_PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS):
        return value
    # YAML's double quotes are JSON's, but it takes three more characters for breaks or marks.
    quoted = json.dumps(printable(value), ensure_ascii=False)
    return re.sub("[\u2028\u2029\ufeff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _reindented(lines: list[str], dash: str) -> list[str]:
    old = _dash_of(lines[0])
    new = dash if old.endswith(" ") else dash.rstrip()
    return [new + lines[0][len(old) :], *(_shifted(line, len(old), len(new)) for line in lines[1:])]


def _shifted(line: str, old: int, new: int) -> str:
    return line and " " * new + line[min(old, len(_indent(line))) :]


def _dash_of(line: str) -> str:
    return dash[0] if (dash := _DASH.match(line)) else USUAL_DASH


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def _is_block(node: Node) -> bool:
    return isinstance(node, SequenceNode) and not node.flow_style


def _has_text(node: Node) -> bool:
    return _start(node) != _end_mark(node)


def _children(node: Node) -> list[Node]:
    return [part for pair in node.value for part in pair] if isinstance(node, MappingNode) else node.value


def _scalars(node: Node) -> list[ScalarNode]:
    return (
        [node] if isinstance(node, ScalarNode) else [s for child in _children(node) for s in _scalars(child)]
    )


def _start(node: Node) -> Place:
    return node.start_mark.line, node.start_mark.column


def _end_mark(node: Node) -> Place:
    return node.end_mark.line, node.end_mark.column
