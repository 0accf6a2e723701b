"""A folder's list and its corpus, kept in step."""

import os
from functools import cached_property
from os import PathLike
from pathlib import Path

from corpus.blacklist.parser import FILE_NAME, parse_list, read_list_text
from corpus.blacklist.settings import ListSettings
from corpus.blacklist.sites import SiteList
from corpus.blacklist.sync import apply_list, stored_list_text
from corpus.db.connection import URL_VARIABLE, Database
from corpus.errors import NewssiftError
from corpus.utils.files import require_writable, user_path

CORPUS_NAME = "corpus.db"


class Workspace:
    """The list as it stood on opening, and the corpus that follows it."""

    def __init__(
        self,
        folder: str | Path | None = None,
        database: str | Path | None = None,
        *,
        follow_file: bool = True,
    ) -> None:
        """`database` is a URL or an SQLite file; by default NEWSSIFT_DATABASE_URL, or else `corpus.db`.

        Without `follow_file` the list is the one in the database. A worker's own file may be a stale copy.
        """
        self._follow_file = follow_file
        url = database or os.environ.get(URL_VARIABLE)
        try:
            self.folder = find_list(folder).parent
        except NewssiftError:
            if not url:
                raise
            # A worker: it has no list but the one that the database remembers.
            self.folder = user_path(folder or ".").absolute()
        self.list_path = self.folder / FILE_NAME
        self.db = Database(url or self.folder / CORPUS_NAME)
        self.list_text = stored_list_text(self.db)
        self.refresh()

    def refresh(self) -> None:
        """Take up any edit to the list."""
        stored = stored_list_text(self.db)  # another process may have stored an edit that was since undone
        text = read_list_text(self.list_path) if self._follow_file and self.list_path.exists() else stored
        if text != self.list_text:
            self.site_list, self.list_text = parse_list(text), text
        if text != stored:
            apply_list(self.db, self.site_list, text)

    @cached_property
    def site_list(self) -> SiteList:
        return parse_list(self.list_text)

    @property
    def settings(self) -> ListSettings:
        return self.site_list.settings


WorkspaceLike = Workspace | str | Path | None


def open_workspace(workspace: WorkspaceLike) -> Workspace:
    return workspace if isinstance(workspace, Workspace) else Workspace(workspace)


def find_list(folder: str | Path | None = None) -> Path:
    """The list in `folder`. By default, the nearest one at or above the current folder, as Scrapy looks."""
    start = user_path(folder or ".").absolute()
    for candidate in [start] if folder else [start, *start.parents]:
        if (candidate / FILE_NAME).is_file():
            return candidate / FILE_NAME
    raise NewssiftError(f"There is no {FILE_NAME} in {start}. `newssift init` makes a workspace.")


def output_path(given: str | PathLike[str], workspace: Workspace) -> Path:
    """A file to write results to. One that cannot or must not be written is refused before the work."""
    path = user_path(given)
    if path.resolve() in (workspace.list_path.resolve(), Path(workspace.db.name).resolve()):
        raise NewssiftError(f"{path} is part of the workspace. Name another file.")
    require_writable(path)
    return path
