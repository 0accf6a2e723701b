"""Bytes to text, for pages and for people's files, in the encoding that a browser would choose."""

from collections.abc import Mapping
from pathlib import Path
from typing import IO

from w3lib.encoding import html_encoding, html_to_unicode

from corpus.errors import NewssiftError
from corpus.utils.files import read_bytes, write_bytes

BYTE_ORDER_MARK = "\ufeff"
MAX_STRAY_CONTROLS = 2  # characters at the start of a text; the headers of pictures and archives have more
# Browsers guess by a page's country. With this one, a lone £ or ï is Windows-1252 and not Central European.
_WESTERN_PAGE = "http://example.uk/"


def encoding_of(content: bytes, name: str, content_type: str | None = None) -> str:
    """The encoding that a browser would choose. It leaves a byte order mark in the text."""
    encoding = html_encoding(content_type, content, url=_WESTERN_PAGE)
    if sum(letter < "\t" for letter in content[:1000].decode(encoding, "replace")) > MAX_STRAY_CONTROLS:
        raise NewssiftError(f"{name} is not a text file. Save it as UTF-8.")
    return encoding


def decode_page(body: bytes, url: str, headers: Mapping[str, str]) -> str:
    return html_to_unicode(headers.get("content-type"), body, url=url or None)[1]


def read_text(file: IO[bytes], name: str, max_megabytes: int) -> str:
    content = read_bytes(file, name, max_megabytes)
    return content.decode(encoding_of(content, name), "replace").removeprefix(BYTE_ORDER_MARK)


class SavedText:
    """A file's `text`, which can be edited and written back in the encoding that it came in."""

    def __init__(self, content: bytes, name: str, content_type: str | None = None) -> None:
        self._encoding = encoding_of(content, name, content_type)
        try:
            text = content.decode(self._encoding, "surrogateescape")  # a stray byte comes back as it was
        except UnicodeError:
            raise NewssiftError(f"{name} is damaged or cut short. Save it again as UTF-8.") from None
        self.text = text.removeprefix(BYTE_ORDER_MARK)
        self._mark = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)

    def write(self, edited: str, path: Path) -> None:
        write_bytes(path, (self._mark + edited).encode(self._encoding, "surrogateescape"))
