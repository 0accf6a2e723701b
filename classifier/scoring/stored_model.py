"""A version's bytes. The crawl passes them to its pool processes, and so never imports NumPy itself."""

from functools import cached_property
from io import BytesIO
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from corpus.records import Article, Score
lazy from classifier.scoring.scorer import Scorer


class StoredModel(NamedTuple):
    id: int
    arrays: bytes

    def is_whole(self) -> bool:
        """By the checksums of the .npz file, which is a zip file."""
        try:
            with ZipFile(BytesIO(self.arrays)) as packed:
                return "facts.npy" in packed.namelist() and packed.testzip() is None
        except BadZipFile, EOFError, RuntimeError, ValueError:  # by where the damage is
            return False

    @property
    def has_encoder(self) -> bool:
        with ZipFile(BytesIO(self.arrays)) as packed:
            return any(name.endswith(".coefficients.npy") for name in packed.namelist())

    def load(self) -> Scorer:
        return Scorer(*self)


class BulkScorer:
    """Scores in any process that is given a copy, and loads the model there when it is first needed."""

    def __init__(self, model: StoredModel, must_score: bool = False) -> None:
        """With `must_score`, a missing encoder is an error, and not a reason in each score."""
        self.model, self.must_score, self.has_encoder = model, must_score, model.has_encoder

    def __reduce__(self) -> tuple[type[BulkScorer], tuple[StoredModel, bool]]:
        return BulkScorer, (self.model, self.must_score)

    @cached_property
    def _scorer(self) -> Scorer:
        return self.model.load()

    def __call__(self, articles: list[Article]) -> list[Score]:
        return self._scorer.score_or_raise(articles) if self.must_score else self._scorer.score(articles)
