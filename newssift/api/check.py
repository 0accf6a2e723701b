"""Decides which items of a digest to keep, and writes the digest back without the others."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import chain
from pathlib import Path
from textwrap import shorten
from typing import BinaryIO, cast

lazy import pandas as pd

from corpus.errors import NewssiftError
from corpus.utils.files import user_path
from corpus.utils.progress import Progress
from corpus.utils.urls import clean_url
from corpus.workspace import Workspace, WorkspaceLike, open_workspace, output_path
from crawler.launcher import fetch_feed
from crawler.url_rules.action_links import is_action_link
from crawler.url_rules.page_kind import looks_like_article
from newssift.api.frames import to_frame
from newssift.checker.decide import COLUMNS, CheckResult, check_items
from newssift.checker.formats.detect import ReadAs, read_path, read_stream
from newssift.checker.items import Item, ParsedInput

Source = str | Path | BinaryIO

_FEED_NAME = re.compile(r"\b(?:feeds?|rss|atom)|\.(?:xml|rdf|json)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Checked:
    results: Iterable[CheckResult]
    left_out: int = 0
    warnings: Sequence[str] = ()  # one for each item whose cut is not certain


def check(
    *sources: Source | Iterable[Source] | pd.DataFrame,
    text: str | None = None,
    title: str = "",
    output: str | Path | None = None,
    strict: bool = False,
    read_as: ReadAs | None = None,
    vet: bool = True,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> pd.DataFrame:
    """A row for each item of these URLs, files, folders and frames, or for one `text`, with its decision.

    With `output`, a single digest is also written there without its dropped items, or if `strict` without
    those to review too. A warning names each item whose cut is not certain. `read_as` says whether HTML or
    text is one `"article"` or a `"digest"` of links, where its content would mislead. Without `vet`, no
    sample is taken of an unknown site.
    """
    if text is not None and (sources or output):
        raise NewssiftError("Give either a text, or URLs and files.")
    flat: list[Source] = []
    for given in sources:
        if isinstance(given, pd.DataFrame):
            flat.append(BytesIO(given.to_json(orient="records", lines=True, date_format="iso").encode()))
        elif isinstance(given, str | Path) or hasattr(given, "read"):
            flat.append(cast(Source, given))
        else:
            flat.extend(given)
    opened = open_workspace(workspace)
    if text is not None:
        return to_frame(map(vars, check_items([Item(title=title, text=text.strip())], opened)), COLUMNS)
    checked = check_sources(flat, opened, output, strict, read_as, vet, progress)
    for warning in checked.warnings:
        warnings.warn(warning, stacklevel=2)
    return to_frame(map(vars, checked.results), COLUMNS)


def check_sources(
    sources: Sequence[Source],
    workspace: Workspace,
    output: str | Path | None,
    strict: bool,
    read_as: ReadAs | None,
    vet: bool,
    progress: Progress | None,
) -> Checked:
    """Bad input is refused at once. Without `output`, the results come as they are asked for."""
    digests = [_read(source, read_as or ("digest" if output else None), workspace) for source in sources]
    items: Iterable[Item] = chain.from_iterable(digest.items for digest in digests)
    if all(isinstance(digest.items, list) for digest in digests):
        items = list(items)  # so that progress has a total
    results = check_items(items, workspace, progress, vet)
    if not output:
        return Checked(results)
    if len(digests) != 1 or not digests[0].write:
        raise NewssiftError("Only one digest can be written back: a newsletter, feed, table or file of URLs.")
    path = output_path(output, workspace)
    return write_without(digests[0], list(results), path, strict)


def write_without(
    digest: ParsedInput, results: list[CheckResult], path: Path, strict: bool = False
) -> Checked:
    assert digest.write
    left_out = {position for position, result in enumerate(results) if is_left_out(result.decision, strict)}
    uncertain = [results[position] for position in sorted(digest.write(left_out, path) or ())]
    advice = "Some of it may be left, or something else may have gone with it."
    named = [
        f"The cut of “{shorten(each.title, 100)}” ({each.url}) is not certain. {advice}" for each in uncertain
    ]
    return Checked(results, len(left_out), named)


def is_left_out(decision: str, strict: bool) -> bool:
    return decision == "drop" or (strict and decision == "review")


def _read(source: Source, read_as: ReadAs | None, workspace: Workspace) -> ParsedInput:
    if isinstance(source, str) and re.match("https?://", source, re.IGNORECASE):
        url = clean_url(source)
        may_be_feed = url and _FEED_NAME.search(url) and not (looks_like_article(url) or is_action_link(url))
        if url and may_be_feed and (feed := fetch_feed(workspace, url)):
            return read_stream(BytesIO(feed), "The feed")
        return ParsedInput([Item(source)])
    if isinstance(source, str | Path):
        return read_path(user_path(source), read_as)
    return read_stream(source, "The input", read_as)
