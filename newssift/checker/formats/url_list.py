"""A file with one URL a line."""

import re
from collections.abc import Collection
from pathlib import Path

from corpus.blacklist.sites import Address
from corpus.data_files.url_lines import without_marks
from corpus.utils.encoding import SavedText
from corpus.utils.unwrap import unwrap
from crawler.url_rules.action_links import is_action_link
from newssift.checker.items import Item, ParsedInput

_URL_BREAK = re.compile(r"[,;|](?=https?://)", re.IGNORECASE)


def read_url_list(saved: SavedText) -> ParsedInput | None:
    """A file with one URL a line, and perhaps comments. Somebody chose these, so each is an item."""
    lines = saved.text.splitlines(keepends=True)
    typed = {number: text for number, line in enumerate(lines) if (text := without_marks(line))}
    worded = [text for text in typed.values() if " " in text]
    # A title or a mistyped URL may stand among them, but words beside a link make it a newsletter.
    if (
        len(worded) > 1
        or any("://" in text for text in worded)
        or any("](" in text for text in typed.values())
        or any(map(_URL_BREAK.search, typed.values()))
    ):
        return None
    urls = {n: url for n, url in typed.items() if "/" in url and Address.parse(unwrap(url))}
    if len(urls) <= len(worded):
        return None
    urls |= {n: text for n, text in typed.items() if " " not in text and re.search(r"\w[./:]+\w", text)}
    numbers = [number for number in sorted(urls) if not is_action_link(unwrap(urls[number]))]

    def write(dropped: Collection[int], path: Path) -> None:
        gone = {numbers[position] for position in dropped}
        saved.write("".join(line for n, line in enumerate(lines) if n not in gone), path)

    return ParsedInput([Item(urls[number]) for number in numbers], write)
