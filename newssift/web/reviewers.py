"""Keeps the queues of several reviewers apart. A reviewer is a browser."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic

HOLD_SECONDS = 300  # since a reviewer last did anything; then their articles go to others
REMEMBERED_SECONDS = 12 * 3600
MOST_PASSED = 5000  # each costs a step through the index


@dataclass
class Reviewer:
    batch: list[int] = field(default_factory=list)
    passed: list[int] = field(default_factory=list)  # the articles that they have been shown
    active_at: float = 0


class Reviewers:
    def __init__(self) -> None:
        self._lock = Lock()
        self._all: dict[str, Reviewer] = {}

    def find(self, name: str) -> Reviewer:
        """Which also renews their hold."""
        with self._lock:
            oldest = monotonic() - REMEMBERED_SECONDS
            self._all = {key: each for key, each in self._all.items() if each.active_at > oldest}
            reviewer = self._all.setdefault(name, Reviewer())
            reviewer.active_at = monotonic()
            return reviewer

    def assign_batch(self, reviewer: Reviewer, choose: Callable[[Collection[int]], list[int]]) -> set[int]:
        """Give them the batch that `choose` finds among all but some ids. Returns those that others hold."""
        with self._lock:
            recent = monotonic() - HOLD_SECONDS
            others = (each for each in self._all.values() if each is not reviewer and each.active_at > recent)
            held = {article_id for each in others for article_id in each.batch}
            reviewer.batch = choose(held.union(reviewer.passed))
            return held

    def release_all(self) -> None:
        with self._lock:
            for reviewer in self._all.values():
                reviewer.batch = []

    def pass_over(self, reviewer: Reviewer, ids: Iterable[int]) -> None:
        reviewer.passed = [*reviewer.passed, *ids][-MOST_PASSED:]
