"""Freezes the corpus for research: splits, the list, hashes and a data card, all from one snapshot."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import batched
from pathlib import Path

from sqlalchemy import Connection, select

from corpus.articles.search import COLUMNS, Filters, Row, count, stream
from corpus.blacklist.parser import FILE_NAME, parse_list
from corpus.data_files.export import BATCH_ROWS, row_writer, withhold_opted_out
from corpus.data_files.release.data_card import UNSPLIT, Contents, data_card
from corpus.data_files.release.site_table import write_site_table
from corpus.data_files.release.splits import SHARES, Splits, divide
from corpus.db.connection import Database
from corpus.db.schema import state
from corpus.db.views import scored_articles
from corpus.errors import NewssiftError
from corpus.utils.files import drafting, naming_write_faults
from corpus.utils.progress import Progress

# A decision follows one user's settings, and a reason quotes the text. What decided it can tell of
# reviews and checked articles that are not released, and `reviewed_at` of when people work.
_COLUMNS = [name for name in COLUMNS if name not in ("decision", "decided_by", "reason", "reviewed_at")]


def write_release(
    db: Database,
    folder: Path,
    filters: Filters,
    file_format: str = "jsonl",
    with_text: bool = True,
    progress: Progress | None = None,
) -> Contents:
    with _new_folder(folder) as draft, db.read() as connection:
        splits = _divide(db, connection, filters)
        contents = _write_articles(connection, draft, filters, splits, file_format, with_text, progress)
        list_text = connection.execute(select(state.c.list_text)).scalar_one()
        (draft / FILE_NAME).write_bytes(_without_contact(list_text).encode())
        write_site_table(connection, draft / "sites.csv", parse_list(list_text), contents)
        (draft / "README.md").write_bytes(data_card(contents, filters, file_format, with_text).encode())
        sums = "".join(f"{_sha256(path)}  {path.name}\n" for path in sorted(draft.iterdir()))
        (draft / "SHA256SUMS").write_bytes(sums.encode())
    return contents


def _write_articles(
    connection: Connection,
    folder: Path,
    filters: Filters,
    splits: Splits,
    file_format: str,
    with_text: bool,
    progress: Progress | None,
) -> Contents:
    contents, total = Contents(), count(connection, filters)
    columns = [*(name for name in _COLUMNS if with_text or name != "text"), "text_sha256"]
    with ExitStack() as stack:
        writers = {}
        for part in (*SHARES, UNSPLIT):
            file = stack.enter_context((folder / f"{part}.{file_format}").open("wb"))
            names = [*columns, "why_unsplit"] if part == UNSPLIT else columns
            writers[part] = stack.enter_context(row_writer(file, file_format, names, is_saved=True))
        for rows in batched(stream(connection, filters, _COLUMNS), BATCH_ROWS):
            parts: dict[str, list[Row]] = defaultdict(list)
            for row in rows:
                if row["origin"] == "check" and not _with_checked(filters):
                    contents.checked += 1
                    continue
                row["text_sha256"] = hashlib.sha256(row["text"].encode()).hexdigest()
                withhold_opted_out(row)
                row["why_unsplit"] = _why_unsplit(row, splits)
                part = UNSPLIT if row["why_unsplit"] else splits.of_site(row["site"])
                parts[part].append(row)
                contents.add(part, row)
            for part, some in parts.items():
                writers[part](some)
            if progress:
                progress(contents.articles.total() + contents.checked, total)
    if not contents.articles:
        raise NewssiftError("No article matches, so there is nothing to release.")
    return contents


def _with_checked(filters: Filters) -> bool:
    """What somebody checked shows what they read, so it goes out only on request."""
    return filters.origin == "check"


def _divide(db: Database, connection: Connection, filters: Filters) -> Splits:
    """The whole corpus is divided, so that releases with other filters agree."""
    view = scored_articles.c
    query = select(view.story_id, view.site, view.label).order_by(view.story_id)
    query = query.where(view.label.is_not(None), view.site.is_not(None), ~view.opted_out)
    if not _with_checked(filters):
        query = query.where(view.origin != "check")
    return divide(db, connection.execute(query.execution_options(yield_per=BATCH_ROWS)))


def _why_unsplit(row: Row, splits: Splits) -> str | None:
    if row["opted_out"]:
        return "opted out"
    if not row["label"]:
        return "no label"
    if not row["site"]:
        return "no site"
    return None if splits.holds(row["site"], row["story_id"]) else "story in another split"


def _without_contact(list_text: str) -> str:
    """The contact address is for the sites that are crawled, not for the public."""
    contact = parse_list(list_text).settings.contact
    return (
        re.sub(rf"(?i)(contact\W+?){re.escape(contact)}", r"\1withheld", list_text) if contact else list_text
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """A folder to fill, which appears under its name only when the block succeeds."""
    if os.path.lexists(folder):
        raise NewssiftError(f"{folder} exists, and a release is never overwritten. Name a new folder.")
    # The rename fails if anything was put there meanwhile.
    with naming_write_faults(folder), drafting(folder, partial(Path.mkdir, parents=True)) as draft:
        yield draft
