"""The product's training and scoring, as a scikit-learn estimator."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from classifier.features.hashing import Array
from classifier.kinds import DEFAULT_KIND, KINDS, known_kind
from classifier.scoring.stored_model import StoredModel
from classifier.training.sampling import learnable
from classifier.transformer.encoder import Encoder
from classifier.transformer.source import EncoderSource, encoder_name
from classifier.versions.candidate import train_candidate
from corpus.articles.fingerprints import fingerprint
from corpus.blacklist.settings import ListSettings
from corpus.models.training_rows import Example
from corpus.records import Article
from corpus.utils.progress import no_progress


class StyleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Tells two classes of article apart by their writing, as a model of that `kind` does in a workspace.

    `X` is a sequence of texts, or a frame with `text` and perhaps `title` and `site`. Probabilities are
    calibrated as if both classes were equally common. A text that cannot be judged gets one half.
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(self, kind: str = DEFAULT_KIND, transformer: str = ListSettings.transformer) -> None:
        self.kind, self.transformer = kind, transformer

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each article's site, so that calibration can hold whole sites out."""
        check_consistent_length(X, y, groups)
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"y must have two classes, not {len(self.classes_)}.")
        self.fake_index_ = 0 if self.classes_[0] == "fake" else 1
        examples = [
            Example(
                article,
                "fake" if code == self.fake_index_ else "reputable",
                fingerprint(article.text).text_hash,
            )
            for article, code in zip(_articles(X, groups), codes, strict=True)
        ]
        examples, encoder = learnable(examples), None
        if KINDS[known_kind(self.kind)].needs_vectors:
            encoder = Encoder(EncoderSource.find(encoder_name(self.transformer, Path())))
            encoder.add_vectors(each.article for each in examples)
        trained = train_candidate(examples, self.kind, ListSettings(), no_progress, encoder=encoder)
        self.scorer_, self.figures_ = StoredModel(0, trained.arrays).load(), trained.figures
        return self

    def predict_proba(self, X: Any) -> Array:
        """A column for each of `classes_`."""
        check_is_fitted(self)
        scores = (score.fake_probability for score in self.scorer_.score_or_raise(_articles(X)))
        fake = np.array([0.5 if score is None else score for score in scores])
        return np.column_stack([1 - fake, fake] if self.fake_index_ else [fake, 1 - fake])

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


def _articles(X: Any, groups: Any = None) -> list[Article]:
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame({"text": list(X)})
    if "text" not in frame:
        raise ValueError("X needs a column called `text`.")
    frame = frame.reindex(columns=["title", "text", "site"])
    if groups is not None:
        frame["site"] = list(groups)
    rows = frame.astype(object).fillna("").astype(str).itertuples(index=False)
    return [Article(title, text, site=site or None) for title, text, site in rows]
