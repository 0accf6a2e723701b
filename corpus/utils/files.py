"""Reads files up to a limit, and writes files whole or not at all."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from stat import S_IMODE
from time import time
from typing import IO

from corpus.errors import NewssiftError

DRAFT_SUFFIX = ".newssift-draft"
SECONDS_TO_LOCK = 0.5  # a draft that is younger may be about to be locked


def user_path(given: str | os.PathLike[str]) -> Path:
    """No shell has expanded `~` in a path from Python. Path's own method fails on a name like `~$a.csv`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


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
        with _file_to_rename(path) as file:
            if path.exists():
                os.fchmod(file.fileno(), S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def _file_to_rename(path: Path) -> Iterator[IO[bytes]]:
    """Where the system allows, it has no name until it is whole, so that not even a kill leaves a draft."""
    try:
        unnamed = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except AttributeError, OSError:  # it takes Linux, and a local file system
        with drafting(path, Path.touch) as draft, draft.open("wb") as file:
            yield file
        return
    with os.fdopen(unnamed, "wb") as file:
        yield file
        # Without a `dir_fd`, Python would link the symbolic link itself.
        with drafting(path, partial(os.link, f"/proc/self/fd/{unnamed}", src_dir_fd=unnamed)):
            pass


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


@contextmanager
def drafting(path: Path, create: Callable[[Path], object]) -> Iterator[Path]:
    """A file or folder that is renamed to `path` if the block succeeds.

    Its writer holds a lock on it. A draft without one was left by a kill, and is removed.
    """
    for old in path.parent.glob(f"*{DRAFT_SUFFIX}"):
        with suppress(OSError):
            if old.lstat().st_mtime < time() - SECONDS_TO_LOCK:
                with _locked(old):
                    _remove(old)
    draft = path.with_name(f"{path.name[:40]}.{token_hex(4)}{DRAFT_SUFFIX}")
    try:
        create(draft)
        with ExitStack() as stack:
            with suppress(OSError):  # some network file systems have no locks
                stack.enter_context(_locked(draft))
            yield draft
            draft.replace(path)
    finally:
        _remove(draft)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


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
