"""Decides which items of a digest to keep, and writes the digest back without the others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from corpus.errors import NewssiftError
from corpus.progress import Progress
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.checking.deciding import check_items
from newssift.checking.inputs import ReadAs, read_path, read_stream
from newssift.checking.records import COLUMNS, Checked, Digest, Item
from newssift.workspaces import output_path

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["COLUMNS", "Checked", "check", "check_sources", "check_text", "check_urls"]

Source = str | Path | BinaryIO


def check(
    *sources: Source | list[Source],
    text: str | None = None,
    title: str = "",
    output: str | Path | None = None,
    read_as: ReadAs | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> "pd.DataFrame":
    """A row for each item of these URLs, files and folders, or for one `text`, with its decision and reason.

    With `output`, a single digest is also written there without its dropped items. `read_as` says whether
    HTML or text is one `"article"` or a `"digest"` of links, where its content would mislead.
    """
    import pandas as pd

    if text is not None and (sources or output):
        raise NewssiftError("Give either a text, or URLs and files.")
    flat = [each for given in sources for each in (given if isinstance(given, list) else [given])]
    results: Iterable[Checked] = (
        check_sources(flat, output=output, read_as=read_as, progress=progress, workspace=workspace)
        if text is None
        else [check_text(text, title, workspace=workspace)]
    )
    frame = pd.DataFrame(map(astuple, results), columns=list(COLUMNS))
    return frame.astype({"article_id": "Int64", "fake_probability": float})


def check_text(text: str, title: str = "", *, workspace: WorkspaceLike = None) -> Checked:
    """Score a text, which is not stored."""
    return next(check_items([Item(title=title, text=text.strip())], open_workspace(workspace)))


def check_urls(urls: Iterable[str], *, workspace: WorkspaceLike = None) -> list[Checked]:
    """Fetch, score and store the articles at these URLs. None is ever taken for a file's name."""
    return list(check_items([Item(url) for url in urls], open_workspace(workspace)))


def check_sources(
    sources: Sequence[Source],
    *,
    output: str | Path | None = None,
    read_as: ReadAs | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> Iterator[Checked]:
    """The results as they come. Bad input is refused at once; `output` is written after the last result."""
    opened = open_workspace(workspace)
    digests = [_read(source, read_as or ("digest" if output else None)) for source in sources]
    if output and not (len(digests) == 1 and digests[0].write):
        raise NewssiftError("Only one digest can be written back: a newsletter, feed, table or file of URLs.")
    path = output_path(output, opened) if output else None
    items: Iterable[Item] = chain.from_iterable(digest.items for digest in digests)
    if all(isinstance(digest.items, list) for digest in digests):
        items = list(items)  # so that progress has a total
    results = check_items(items, opened, progress)
    return _then_write(results, digests[0], path) if path else results


def _read(source: Source, read_as: ReadAs | None) -> Digest:
    if isinstance(source, str) and re.match("https?://", source, re.IGNORECASE):
        return Digest([Item(source)])
    if isinstance(source, str | Path):
        return read_path(Path(source), read_as)
    return read_stream(source, "The input", read_as)


def _then_write(results: Iterator[Checked], digest: Digest, path: Path) -> Iterator[Checked]:
    dropped = set()
    for position, result in enumerate(results):
        if result.decision == "drop":
            dropped.add(position)
        yield result
    if digest.write:
        digest.write(dropped, path)
