"""A file's text, which can be edited and written back in the encoding that it came in."""

from pathlib import Path

from w3lib.encoding import html_encoding

from corpus.errors import NewssiftError
from corpus.files import replacing


class SavedText:
    def __init__(self, content: bytes, name: str, content_type: str | None = None) -> None:
        self.encoding = html_encoding(content_type, content)
        try:
            text = content.decode(self.encoding, "surrogateescape")  # a stray byte comes back as it was
        except UnicodeError:
            text = "\0"
        if "\0" in text[:1000]:
            raise NewssiftError(f"{name} is not a text file. Save it as HTML, Markdown, CSV or plain text.")
        self.text = text.removeprefix("\ufeff")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""

    def encode(self, text: str) -> bytes:
        return (self._mark + text).encode(self.encoding, "surrogateescape")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
