"""Models that are only compared with the real ones, and are never active."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from classifier.features.groups import MOODS, PATTERNS, STOP_WORDS, FeatureGroup
from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix
from classifier.kinds import KINDS, NAIVE_BAYES, ModelSpec
from classifier.training.learners import TrainingFold, latent_axes

# Given the rows to learn from and the rows to score, it gives their scores, uncalibrated.
Baseline = Callable[[TermMatrix, Array, Array], Array]


def plain_pipeline(table: TermMatrix, learned: Array, held_out: Array) -> Array:
    """scikit-learn's defaults, on the articles as they are."""
    texts = [f"{each.article.title}\n{each.article.text}" for each in table.data.examples]
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB())
    pipeline.fit([texts[row] for row in learned], table.data.fake[learned])
    return np.asarray(pipeline.predict_proba([texts[row] for row in held_out])[:, 1])


def random_forest(table: TermMatrix, learned: Array, held_out: Array) -> Array:
    fold = TrainingFold(table, learned)
    axes = [latent_axes(group) for group in fold.groups]
    known, unseen = (
        np.hstack([group.matrix @ each for group, each in zip(table.tfidf(learned, rows), axes, strict=True)])
        for rows in (learned, held_out)
    )
    forest = RandomForestClassifier(min_samples_leaf=3, random_state=0).fit(known, fold.fake, fold.weights)
    return np.asarray(forest.predict_proba(unseen)[:, 1])


def _parts(kind: str, *, title: bool) -> ModelSpec:
    groups, learners, *_ = KINDS[kind]
    return ModelSpec([group for group in groups if (group.part == "title") == title], learners)


_GRAMMARS = {
    "patterns only": [PATTERNS],
    "patterns and sentiment": [PATTERNS, MOODS],
    "patterns and stop words": [PATTERNS, STOP_WORDS],
}

# For each kind, its variants by name.
VARIANTS: dict[str, dict[str, ModelSpec]] = {
    "naive-bayes": {
        "title only": _parts("naive-bayes", title=True),
        "text only": _parts("naive-bayes", title=False),
        "words only": ModelSpec([FeatureGroup("text", "word")], [NAIVE_BAYES]),
        "words without stop words": ModelSpec([FeatureGroup("text", "content word")], [NAIVE_BAYES]),
        "stems": ModelSpec([FeatureGroup("text", "stem")], [NAIVE_BAYES]),
        "lemmas": ModelSpec([FeatureGroup("text", "lemma")], [NAIVE_BAYES]),
    },
    "grammar": {name: ModelSpec(groups, KINDS["grammar"].learners) for name, groups in _GRAMMARS.items()},
    "embedding": {
        "title only": _parts("embedding", title=True),
        "text only": _parts("embedding", title=False),
        "outlet tags kept": KINDS["embedding"]._replace(clean=False),
    },
}

BASELINES: dict[str, dict[str, tuple[ModelSpec, Baseline]]] = {
    "naive-bayes": {"plain pipeline": (ModelSpec([FeatureGroup("title", "word")], []), plain_pipeline)},
    "grammar": {"by random forest": (KINDS["grammar"], random_forest)},
}
