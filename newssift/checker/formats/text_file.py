"""A file's text, which can be edited and written back in the encoding that it came in."""

from pathlib import Path

from corpus.errors import NewssiftError
from corpus.utils.files import BYTE_ORDER_MARK, encoding_of, write_bytes


class SavedText:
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
