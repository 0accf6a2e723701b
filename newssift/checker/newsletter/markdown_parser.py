"""Lays out Markdown, and plain text, which mail programs write in much the same way."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference, unescapeAll

from newssift.checker.newsletter.document import (
    BOLD,
    PLAIN,
    Anchor,
    Box,
    Layout,
    Line,
    Span,
    cut,
    limit_lines,
)

# markdown-it tells the rows of blocks but not the places of links, which cutting one out needs.
_TARGET = r"(?:[^\s()<>]|\([^\s()<>]*+\))"
_LINK = re.compile(
    r"(?P<code>`[^`\n]*+`|<!--.{0,2000}?-->)"
    r"|(?P<image>!(?!\[\^?\d+\](?!\()))?(?<!\\)\[(?P<words>(?:[^\[\]\\]|\\.|\[[^\[\]]*+\]){0,1000}+)\]"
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
_BOLD = re.compile(r"[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?\[?(\*\*|__|={2,} )")
_FOOTNOTE = re.compile(r"(?m)^[ \t>]*(?:\[(\^?\d+)\]:? .{0,80}?|(\d+)\. +)<?(https?://[^\s<>]+)>?[ \t\r]*$")
_RULE = re.compile(r"\s*(?:[-=_*~─] ?){3,}\s*")
_ROW = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_GOES_ON = re.compile(r"[ \t>\[(*_]*(?!https?://|www\.)[a-z]+\b")
_BOX_NAMES = {"list_item_open": "li", "paragraph_open": "p"}


def text_layout(source: str, markdown: bool) -> Layout:
    """Unlike plain text, Markdown has code, in which a URL is no link."""
    limit_lines(source.count("\n"))  # before parsing them all
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    if not markdown:
        parser.disable(["code", "fence"])
    layout, marks = Layout(source), set(re.findall(r"\[(\^?\d+)\](?!:|[ \t]+[^\n\[]{0,80}http)", source))
    notes = [note for note in _FOOTNOTE.finditer(source) if (note[1] or note[2]) in marks]
    layout.hidden = [each.span() for each in (*notes, *re.finditer(r"<!--[^<]*?-->", source))]
    found: dict[str, Any] = {}
    body = cut(source, (note.span() for note in notes)).replace("\xa0", " ")  # each row keeps its place
    tokens = parser.parse(body, found)
    rows = [*(row.start() for row in _ROW.finditer(source)), len(source)]
    references = {note[1] or note[2]: note[3] for note in notes}
    for label, entry in found.get("references", {}).items():
        references[label] = entry["href"]
        layout.hidden.append((rows[entry["map"][0]], rows[entry["map"][1]]))
    box = Box("", 0, len(source))
    for token in tokens:
        first, last = token.map or (0, 0)
        if token.nesting > 0:
            box = Box(_BOX_NAMES.get(token.type, token.tag), rows[first], rows[last], box)
        elif token.nesting < 0:
            box = box.parent or box
        if token.type in ("paragraph_open", "heading_open", "tr_open"):
            _add_rows(layout, box, references, int(token.tag[1]) if token.type == "heading_open" else PLAIN)
        elif token.type in ("hr", "fence", "code_block"):
            layout.add(Line(box, (rows[first], rows[last]), token.content, is_rule=token.type == "hr"))
    return layout


def _add_rows(layout: Layout, box: Box, references: dict[str, str], rank: int) -> None:
    source, start = layout.source, box.start
    links = list(_links(source, box.start, box.end, references))[::-1]
    is_wrapped = not links and source[start : box.end].rstrip()[-1:] == "."
    is_wrapped &= not (_BOLD.match(source, start) or _RULE.match(source, start))
    while start < box.end:
        line = Line(box, (start, start))
        position, end = start, box.end if is_wrapped else _line_end(source, start, box.end)
        while links and links[-1][0][0] < end:
            span, anchor = links.pop()
            line.unlinked += source[position : span[0]]
            line.text += source[position : span[0]] + (anchor.text if anchor else "")
            line.anchors += [anchor] if anchor else []
            position = span[1]
            if position >= end:  # a link's words may run over rows
                end = _line_end(source, position, box.end)
        line.unlinked = _MARKS.sub("", line.unlinked + source[position:end])
        line.text = _MARKS.sub("", line.text + source[position:end])
        line.is_rule = bool(_RULE.fullmatch(source, start, end))
        bold = _BOLD.match(source, start, end)
        is_bold = (bold and source[start:end].rstrip().endswith(bold[1].strip())) or line.unlinked.isupper()
        line.rank, line.opens_bold = min(rank, BOLD if is_bold else PLAIN), bool(bold)
        if rank < PLAIN and _RULE.fullmatch(source, end, box.end):  # its underline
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


def _links(source: str, start: int, end: int, urls: dict[str, str]) -> Iterator[tuple[Span, Anchor | None]]:
    """Links with their anchors, and pictures and code with none."""
    while link := _LINK.search(source, start, end):
        is_other = link["code"] or link["image"] or link["picture"]
        anchor = None if is_other else _anchor(link, urls)
        start = link.end() if is_other or anchor else link.start() + 1  # mere brackets may hold a link
        if is_other or anchor:
            yield link.span(), anchor


def _anchor(link: re.Match[str], references: dict[str, str]) -> Anchor | None:
    if url := link["bare"] or link["auto"]:
        url = url if "://" in url else f"https://{url}"
        return Anchor(url, link.span(), link["named"] or url)
    group = "inner" if link["href"] else "words"
    label = normalizeReference(link["label"] or link["words"] or "")
    url = unescapeAll(link["href"] or link["target"] or link["enclosed"] or "") or references.get(label)
    words = unescape(unescapeAll(_MARKS.sub("", _IMAGE.sub("", link[group]))))
    picture = _IMAGE.search(link[group])
    return Anchor(url, link.span(), words, (picture and picture[1]) or "") if url else None
