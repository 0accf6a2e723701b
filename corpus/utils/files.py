"""Reads files up to a limit, and writes files whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from corpus.errors import NewssiftError


def read_bytes(file: IO[bytes], name: str, max_megabytes: int) -> bytes:
    content = file.read(max_megabytes * 2**20 + 1)
    if len(content) > max_megabytes * 2**20:
        raise NewssiftError(f"{name} is larger than the limit of {max_megabytes} MB.")
    return content


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only if the block succeeds."""
    require_writable(path)
    with naming_write_faults(path):
        if _is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        path = path.resolve()  # a symbolic link stays a link
        draft = draft_of(path)
        try:
            with draft.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """Replacing a file takes no permission on it, so a read-only one has to be refused here."""
    folder = path.resolve().parent
    if _is_stream(path):
        return
    if not folder.is_dir():
        raise NewssiftError(f"Cannot write {path}: its folder does not exist.")
    if not os.access(folder, os.W_OK):
        raise NewssiftError(f"Cannot write {path}: its folder is read-only.")
    if path.exists() and not os.access(path, os.W_OK):
        raise NewssiftError(f"Cannot write {path}: it is read-only.")


def draft_of(path: Path) -> Path:
    return path.with_name(f".{os.getpid()}.{path.name}")


@contextmanager
def naming_write_faults(path: Path) -> Iterator[None]:
    """The system names a draft, or for a full disk no file at all."""
    try:
        yield
    except BrokenPipeError:
        raise  # a reader such as `head` has left, which is no fault
    except OSError as error:
        raise NewssiftError(f"Cannot write {path}: {error.strerror or error}.") from None


def _is_stream(path: Path) -> bool:
    """A pipe or a device is written to, not replaced."""
    return path.exists() and not path.is_file()
