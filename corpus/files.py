"""Reading and writing the small files that people keep."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from corpus.errors import NewssiftError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what editors and spreadsheets save


def read_text(path: Path, max_megabytes: int) -> str:
    with path.open("rb") as file:
        return decode(file.read(max_megabytes * 2**20 + 1), path.name, max_megabytes)


def decode(content: bytes, name: str, max_megabytes: int) -> str:
    if len(content) > max_megabytes * 2**20:
        raise NewssiftError(f"{name} is larger than the limit of {max_megabytes} MB.")
    if not (encoding := encoding_of(content)):
        raise NewssiftError(f"{name} is not a text file. Save it as UTF-8.")
    return content.decode(encoding).removeprefix("\ufeff")


def encoding_of(content: bytes) -> str | None:
    """The first of ENCODINGS that fits. The library's own favourite may be cp1252 for valid UTF-8."""
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=ENCODINGS.index, default=None)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    path = path.resolve()  # a symbolic link stays a link
    if not path.parent.is_dir():
        raise NewssiftError(f"Cannot write {path}: its folder does not exist.")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
