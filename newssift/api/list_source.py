"""Finds or downloads the list that is to be imported."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from corpus.blacklist.sites import parse_address
from corpus.errors import NewssiftError
from corpus.utils.files import user_path
from corpus.utils.text import printable
from corpus.workspace import Workspace
lazy from crawler.launcher import run_jobs


@contextmanager
def local_copy(given: str | Path, workspace: Workspace) -> Iterator[tuple[Path, str]]:
    """The file, and its name or its URL. That has no query, which may hold a key."""
    if not isinstance(given, str) or "://" not in given:
        yield user_path(given), printable(Path(given).name)
        return
    url = parse_address(given).url
    parts = urlsplit(url)
    source = printable(f"{parts.hostname}{unquote(parts.path)}").rstrip("/")[:500]
    result = run_jobs(workspace, "list-file", [url], None)[url]
    if obstacle := result.get("obstacle"):
        raise NewssiftError(f"Could not download {source}: {obstacle}. If you can save it, name the file.")
    body = b64decode(result["body"])
    if re.search(rb"<(?:!doctype html|html)\b", body[:2000], re.IGNORECASE):
        raise NewssiftError(f"{source} is a web page, not a list. Give the address of the raw file.")
    name = re.sub(r"[^\w.() -]", "_", source.rpartition("/")[2])[-60:].strip(".") or "list"
    with TemporaryDirectory() as folder:
        (file := Path(folder, name)).write_bytes(body)
        yield file, source
