"""Deletes articles from the corpus."""

from corpus.articles.delete import Selection, count_selected, forget_selected
from corpus.utils.progress import Progress
from corpus.utils.text import printable
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.api.filters import Moment, moment


def forget(
    *,
    origin: str | None = None,
    site: str | None = None,
    older_than: Moment | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> int:
    """Delete, without asking, the articles that meet all that is given. Gives how many there were."""
    return forget_selected(open_workspace(workspace).db, _selection(origin, site, older_than), progress)


def count_to_forget(
    *, origin: str | None, site: str | None, older_than: Moment | None, workspace: WorkspaceLike = None
) -> tuple[int, int]:
    """How many articles `forget` would delete, and how many of those a person has reviewed."""
    return count_selected(open_workspace(workspace).db, _selection(origin, site, older_than))


def _selection(origin: str | None, site: str | None, older_than: Moment | None) -> Selection:
    before = None if older_than is None else moment(older_than, "older than")
    return Selection(origin and printable(origin), site, before)
