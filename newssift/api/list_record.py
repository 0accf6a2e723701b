"""Shows how the list came to be, and shares it."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, get_args

lazy import pandas as pd

from corpus.blacklist.sites import site_name
from corpus.errors import NewssiftError
from corpus.list_record.changes import list_history, listed_since
from corpus.list_record.export import ExportedList, ListFormat, export_fake_sites
from corpus.list_record.ratings import opinions_of
from corpus.utils.files import write_bytes
from corpus.workspace import WorkspaceLike, open_workspace, output_path
from newssift.api.filters import several
from newssift.api.frames import to_frame

HISTORY_COLUMNS = ("changed_at", "site", "change", "detail", "made_by", "note")


def site_history(sites: str | Sequence[str] = (), *, workspace: WorkspaceLike = None) -> pd.DataFrame:
    """Each change to the list, oldest first. For named `sites`, also what each rater said of them."""
    return to_frame(history_rows(several(sites), workspace), HISTORY_COLUMNS)


def history_rows(sites: Sequence[str], workspace: WorkspaceLike = None) -> list[dict[str, Any]]:
    opened = open_workspace(workspace)
    opened.refresh()
    site_list = opened.site_list
    # A site that was removed has its own history, though another entry may now cover it.
    names = {*map(site_name, sites), *(entry.name for entry in map(site_list.named, sites) if entry)}
    with opened.db.read() as connection:
        rows = [change._asdict() for change in list_history(connection, site_list, sorted(names) or None)]
        opinions = opinions_of(connection, site_list, sorted(names)).values()
    for opinion in dict.fromkeys(opinion for some in opinions for opinion in some):
        said = {"site": opinion.site, "detail": opinion.rating, "made_by": opinion.rater, "note": None}
        for change, when in (("rated", opinion.imported_at), ("withdrawn", opinion.withdrawn_at)):
            rows += [said | {"change": change, "changed_at": when}] if when else []
    return sorted(rows, key=lambda row: row["changed_at"])


def export_sites(
    path: str | PathLike[str] | None = None,
    *,
    format: ListFormat | None = None,
    workspace: WorkspaceLike = None,
) -> ExportedList:
    """The fake sites as `hosts`, `adblock`, `ublacklist` or `csv`, written to `path` if one is given.

    Notes, feeds, ratings, settings and private addresses are left out.
    """
    form = format or ("csv" if str(path).lower().endswith(".csv") else "hosts")
    if form not in get_args(ListFormat):
        raise NewssiftError(f"A format is one of {', '.join(get_args(ListFormat))}, not {form!r}.")
    opened = open_workspace(workspace)
    opened.refresh()
    with opened.db.read() as connection:
        exported = export_fake_sites(opened.site_list, listed_since(connection, opened.site_list), form)
    if path:
        write_bytes(output_path(path, opened), exported.text.encode())
    return exported
