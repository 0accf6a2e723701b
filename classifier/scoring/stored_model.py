"""A version's bytes. The crawl passes them to its pool processes, and so never imports NumPy itself."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer


class StoredModel(NamedTuple):
    id: int
    arrays: bytes

    def load(self) -> "Scorer":
        from classifier.scoring.scorer import Scorer

        return Scorer(*self)
