"""Lays out Markdown, and plain text, which mail programs write in much the same way."""

import re
from html import unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference, unescapeAll

from newssift.checker.newsletter.document import Anchor, Box, Layout, Line, refuse_too_many_lines

# markdown-it tells the rows of blocks but not the places of links, which cutting one out needs.
_TARGET = r"(?:[^\s()<>]|\([^\s()<>]*+\))"
_LINK = re.compile(
    r"(?P<code>`[^`\n]*+`|<!--.{0,2000}?-->)"
    r"|(?P<image>!?)(?<!\\)\[(?P<words>(?:[^\[\]\\]|\\.|\[[^\[\]]*+\]){0,1000}+)\]"
    rf"(?:\(\s*+(?:<(?P<enclosed>[^<>\n]*+)>|(?P<target>{_TARGET}*+))(?:\s+[\"'][^\n]{{0,500}}?[\"'])?\s*\)"
    r"|\[(?P<label>[^\[\]]*+)\])?"
    r"|<a\s[^<>]*?href=[\"'](?P<href>[^\"']++)[\"'][^<>]*+>(?P<inner>.{0,1000}?)</a>"
    r"|(?P<picture><img\s[^<>]*+>)"
    r"|<(?P<auto>https?://[^\s<>|]++)(?:\|(?P<named>[^<>]*+))?>"
    rf"|(?P<bare>(?:https?://|(?<![\w@./])www\.)(?:(?![,;|]https?://){_TARGET})+(?<![.,;:!?*_\"'\]|”]))",
    re.DOTALL | re.IGNORECASE,
)
_IMAGE = re.compile(r"!\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])?|<img\s[^<>]*>")
_MARKS = re.compile(r"^[\s>]*(?:#{1,6}\s|[-*+•]\s|\d{1,3}[.)]\s)?|[*`|]|\b_+|_+\b|</?\w+[^<>]*>")
_BOLD = re.compile(r"[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(\*\*|__)(?:(?!\1).)+\1\s*|\s*={2,} .+ ={2,}\s*")
_RULE = re.compile(r"\s*(?:[-=_*~─] ?){3,}\s*")
_ROW = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_GOES_ON = re.compile(r"[ \t>\[(*_]*(?!https?://|www\.)[a-z]+\b")
_BOX_NAMES = {"list_item_open": "li", "paragraph_open": "p"}


def text_layout(source: str, markdown: bool) -> Layout:
    """Unlike plain text, Markdown has code, in which a URL is no link."""
    refuse_too_many_lines(source.count("\n"))  # before parsing them all
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    if not markdown:
        parser.disable(["code", "fence"])
    found: dict[str, Any] = {}
    tokens = parser.parse(source, found)
    rows = [*(row.start() for row in _ROW.finditer(source)), len(source)]
    references = {label: entry["href"] for label, entry in found.get("references", {}).items()}
    layout = Layout(source)
    layout.definitions = [
        (entry["href"], (rows[entry["map"][0]], rows[entry["map"][1]]))
        for entry in found.get("references", {}).values()
    ]
    box = Box("", 0, len(source))
    for token in tokens:
        first, last = token.map or (0, 0)
        if token.nesting > 0:
            box = Box(_BOX_NAMES.get(token.type, token.tag), rows[first], rows[last], box)
        elif token.nesting < 0:
            box = box.parent or box
        if token.type == "paragraph_open":
            _add_rows(layout, box, references)
        elif token.type in ("heading_open", "tr_open"):
            _add_rows(layout, box, references, is_heading=token.type == "heading_open")
        elif token.type in ("hr", "fence", "code_block"):
            layout.add(
                Line(
                    box, (rows[first], rows[last]), "" if token.type == "hr" else token.content, is_rule=True
                )
            )
    return layout


def _add_rows(layout: Layout, box: Box, references: dict[str, str], is_heading: bool = False) -> None:
    source, start = layout.source, box.start
    links = _links(source, box.start, box.end, references)[::-1]
    while start < box.end:
        line = Line(box, (start, start))
        position, end = start, _line_end(source, start, box.end)
        while links and links[-1][0].start() < end:
            link, anchor = links.pop()
            line.unlinked += source[position : link.start()]
            line.text += source[position : link.start()] + (anchor.text if anchor else "")
            line.anchors += [anchor] if anchor else []
            line.has_image |= bool(_IMAGE.search(link[0]))
            position = link.end()
            if position >= end:  # a link's words may run over rows
                end = _line_end(source, position, box.end)
        line.unlinked = _MARKS.sub("", line.unlinked + source[position:end])
        line.text = _MARKS.sub("", line.text + source[position:end])
        line.is_rule = not is_heading and bool(_RULE.fullmatch(source, start, end))
        line.is_heading = is_heading or bool(_BOLD.fullmatch(source, start, end))
        if is_heading and _RULE.fullmatch(source, end, box.end):  # its underline
            end = box.end
        line.span, start = (start, end), end
        layout.add(line)


def _line_end(source: str, position: int, limit: int) -> int:
    """The end of the row, or of the last row into which its sentence was wrapped."""
    while row := _ROW.match(source, position, limit):
        position = row.end()
        if not _GOES_ON.match(source, position, limit) or "://" in row[0].rstrip().rpartition(" ")[2]:
            break
    return position


def _links(
    source: str, start: int, end: int, references: dict[str, str]
) -> list[tuple[re.Match[str], Anchor | None]]:
    """Links with their anchors, and pictures and code with none."""
    links: list[tuple[re.Match[str], Anchor | None]] = []
    while link := _LINK.search(source, start, end):
        start = link.end()
        if link["code"] or link["image"] or link["picture"]:
            links.append((link, None))
        elif anchor := _anchor(link, references):
            links.append((link, anchor))
        elif link["words"] is not None:  # mere brackets, which may hold a link
            start = link.start() + 1
    return links


def _anchor(link: re.Match[str], references: dict[str, str]) -> Anchor | None:
    if url := link["bare"] or link["auto"]:
        url = url if "://" in url else f"https://{url}"
        return Anchor(url, link.span(), [link.span()], link["named"] or url)
    group = "inner" if link["href"] else "words"
    url = unescapeAll(link["href"] or link["target"] or link["enclosed"] or "") or references.get(
        normalizeReference(link["label"] or link["words"] or ""), ""
    )
    if not url:
        return None
    markup = [(link.start(), link.start(group)), (link.end(group), link.end())]
    words = unescape(unescapeAll(_MARKS.sub("", _IMAGE.sub("", link[group]))))
    picture = _IMAGE.search(link[group])
    return Anchor(url, link.span(), markup, words, (picture and picture[1]) or "")
