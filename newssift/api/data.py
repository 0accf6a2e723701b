"""Brings labelled files, frames and web archives into the corpus."""

from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from classifier.versions.retrain import active_scorer
from corpus.data_files.importer.columns import KNOWN_COLUMNS
from corpus.data_files.importer.dates import DateOrder
from corpus.data_files.importer.loader import ImportReport, import_rows
from corpus.data_files.importer.rows import ImportOptions, LabelledRows
from corpus.data_files.reader import TableFile, TableRow, normal_names, object_row
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.progress import Progress
from corpus.workspace import WorkspaceLike, open_workspace

if TYPE_CHECKING:
    import pandas as pd

ARCHIVE_ENDINGS = (".warc", ".warc.gz")
FRAME_BATCH_ROWS = 1000


def import_files(
    *sources: "str | PathLike[str] | pd.DataFrame",
    label: Label | Literal["none"] | None = None,
    fake_values: Collection[object] = (),
    reputable_values: Collection[object] = (),
    date_order: DateOrder | None = None,
    origin: str | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> ImportReport:
    """Store the articles of CSV, TSV, JSON Lines, Parquet and WARC files, or of pandas frames.

    `label` is for every row. `fake_values` and `reputable_values` say what a label column's codes mean.
    `origin` replaces the file's name in the column of that name; a frame's is "frame".
    Every table is checked before any is stored.
    """
    opened = open_workspace(workspace)
    options = ImportOptions(label, fake_values, reputable_values, date_order)
    archives: list[Path] = []
    tables: list[LabelledRows] = []
    for source in sources:
        if not isinstance(source, str | PathLike):
            tables.append(LabelledRows(_Frame(source), opened.site_list, options))
        elif (path := Path(source)).name.lower().endswith(ARCHIVE_ENDINGS):
            path.stat()  # a missing file stops the import before it starts
            archives.append(path)
        else:
            tables.append(LabelledRows(TableFile(path, KNOWN_COLUMNS), opened.site_list, options))
    if archives and label:
        raise NewssiftError("The list labels the pages of a web archive. Import it without --label.")
    scorer = active_scorer(opened.db) if tables else None
    report = import_rows(opened.db, tables, origin, scorer.score if scorer else None, progress)
    for path in archives:
        from crawler.warc.importer import import_archive

        outcomes = import_archive(opened, path, progress)
        report.new += outcomes.pop("new", 0)
        report.duplicates += outcomes.pop("duplicate", 0) + outcomes.pop("revised", 0)
        report.skipped.update(outcomes)
    return report


class _Frame:
    name = "frame"

    def __init__(self, frame: "pd.DataFrame") -> None:
        self._frame = frame
        self.columns = list(normal_names(tuple(map(str, frame.columns))))

    def __iter__(self) -> Iterator[TableRow]:
        for start in range(0, len(self._frame), FRAME_BATCH_ROWS):
            part = self._frame.iloc[start : start + FRAME_BATCH_ROWS].astype(object)
            rows = part.where(part.notna(), None).itertuples(index=False, name=None)
            for number, values in enumerate(rows, start + 1):
                plain = (value.tolist() if hasattr(value, "tolist") else value for value in values)  # NumPy's
                yield object_row(number, dict(zip(self.columns, plain, strict=True)))
