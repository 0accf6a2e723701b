"""What requests share: the workspace, loaded models, and answers that take a pass over the corpus."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from threading import Lock
from time import monotonic
from typing import NamedTuple

from flask import current_app

from classifier.scoring.scorer import Scorer
from classifier.versions.active import load_scorer
from corpus.errors import NewssiftError
from corpus.models.versions import active_version
from corpus.utils.dates import now
from corpus.workspace import Workspace
from newssift.api.suggest import find_suggestions
from newssift.web.background import in_background
from newssift.web.checks import Checks
from newssift.web.reviewers import Reviewers

LOADED_MODELS = 4  # each takes some megabytes
WAIT_SECONDS = 0.1  # a third of what a page may take
LIFETIME_FACTOR = 20  # a slow answer is kept for this many times as long as it took
MIN_LIFETIME_SECONDS = 10  # longer than a waiting page takes to reload


class Answer[T](NamedTuple):
    value: T
    as_of: datetime
    good_until: float
    renewing: bool = False  # a newer one is on its way


class BackgroundCache[T]:
    """Work that grows with the corpus. A page waits for it briefly, then shows the last answer."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._lock = Lock()
        self._running: Future[Answer[T]] | None = None
        self._last: Answer[T] | None = None

    def answer(self) -> Answer[T] | None:
        """None until the first is ready."""
        with self._lock:
            if self._running and self._running.done():
                self._collect(self._running)
            if not self._running and not (self._last and monotonic() < self._last.good_until):
                self._running = in_background(self._timed)
                if wait([self._running], WAIT_SECONDS).done:
                    self._collect(self._running)
            return self._last and self._last._replace(renewing=bool(self._running))

    def _collect(self, finished: Future[Answer[T]]) -> None:
        self._running = None
        self._last = finished.result()

    def _timed(self) -> Answer[T]:
        as_of, started = now(), monotonic()
        value = self._work()
        took = monotonic() - started
        lifetime = 0 if took < WAIT_SECONDS else max(took * LIFETIME_FACTOR, MIN_LIFETIME_SECONDS)
        return Answer(value, as_of, monotonic() + lifetime)


class AppState:
    """One for each app; `app_state()` gives it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.db = workspace, workspace.db
        self._list_lock = Lock()
        self._load = lru_cache(LOADED_MODELS)(partial(load_scorer, self.db))
        self.suggestions = BackgroundCache(lambda: find_suggestions(workspace))
        self.checks, self.reviewers = Checks(workspace), Reviewers()
        # Parses the list and loads the model now, so that the first page need not wait for them.
        self.site_list = workspace.site_list
        self.scorer(None)

    def refresh(self) -> None:
        with self._list_lock:
            self.workspace.refresh()
            if self.workspace.site_list is not self.site_list:
                self.site_list = self.workspace.site_list
                self.suggestions = BackgroundCache(lambda: find_suggestions(self.workspace))

    def scorer(self, model_id: int | None) -> Scorer | None:
        """That version, or the active one if its arrays are no longer kept."""
        if model_id:
            with suppress(NewssiftError):
                return self._load(model_id)
        active = active_version(self.db)
        return self._load(active.id) if active else None


def app_state() -> AppState:
    shared: AppState = current_app.extensions["app_state"]
    return shared
