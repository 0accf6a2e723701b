"""Checks that run in the background, so that a slow site holds up no page."""

from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from secrets import token_urlsafe
from threading import Lock

from corpus.errors import NewssiftError
from corpus.workspace import Workspace
from newssift.checker.decide import CheckResult, Fetching, check_items
from newssift.checker.formats.detect import read_stream
from newssift.checker.items import Item, ParsedInput
from newssift.web.background import in_background

MAX_ITEMS = 100
FETCH_SECONDS = 40
MOST_RUNNING = 3  # each has a crawler's processes
REMEMBERED = 30  # in memory, with their texts and files


@dataclass(frozen=True)
class Submission:
    content: bytes
    file_name: str = ""  # if it was uploaded, to be cleaned
    headline: str = ""

    def read(self) -> ParsedInput:
        """As the command reads it."""
        parsed = read_stream(
            BytesIO(self.content), self.file_name or "The text", "digest" if self.file_name else None
        )
        items = list(islice(parsed.items, MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            raise NewssiftError(
                f"The page checks {MAX_ITEMS} items at a time. `newssift check FILE` takes more."
            )
        if not items or (self.file_name and not parsed.write):
            raise NewssiftError("No article or link to one was found in it.")
        titled = [replace(item, title=item.title or self.headline) if item.text else item for item in items]
        return replace(parsed, items=titled)


class Check:
    """Making one starts to fetch its items."""

    def __init__(self, submission: Submission, items: list[Item], workspace: Workspace) -> None:
        self.submission, self.name, self.fetching = submission, token_urlsafe(), Fetching(FETCH_SECONDS)
        self.done, self.total = 0, len(items)
        self.finished = in_background(
            lambda: list(check_items(items, workspace, self._note_progress, fetching=self.fetching))
        )

    def _note_progress(self, done: int, _: int | None) -> None:
        self.done = done

    def results(self, parsed: ParsedInput, workspace: Workspace) -> list[CheckResult]:
        """The decisions as they now stand. Nothing is fetched again."""
        self.finished.result()
        return list(check_items(parsed.items, workspace, vet=False, fetching=self.fetching))


class Checks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, Lock()
        self._recent: list[Check] = []

    def find(self, name: str) -> Check | None:
        return next((check for check in self._recent if check.name == name), None)

    def start(self, submission: Submission) -> Check:
        """A second press joins the check that is running."""
        items = [item for item in submission.read().items if not item.text]
        with self._lock:
            running = [check for check in self._recent if not check.finished.done()]
            if same := next((check for check in running if check.submission == submission), None):
                return same
            if items and len(running) >= MOST_RUNNING:
                raise NewssiftError("Several checks are running. Try again in a minute.")
            check = Check(submission, items, self._workspace)
            finished = [each for each in self._recent if each not in running]
            self._recent = [*finished[-REMEMBERED:], *running, check]
        return check
