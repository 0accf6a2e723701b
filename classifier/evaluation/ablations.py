"""Models that are only compared with the real ones, and are never active."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from classifier.features.hashing import Array, Block
from classifier.features.matrix import TermTable
from classifier.kinds import MOODS, PATTERNS, RECIPES, STOP_WORDS, Recipe
from classifier.training.learners import Lesson, latent_axes, latent_logistic, naive_bayes

# Given the rows to learn from and the rows to score, it gives their scores, uncalibrated.
Baseline = Callable[[TermTable, Array, Array], Array]


def plain_pipeline(table: TermTable, learned: Array, held_out: Array) -> Array:
    """scikit-learn's defaults, on the articles as they are."""
    texts = [f"{each.article.title}\n{each.article.text}" for each in table.data.examples]
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB())
    pipeline.fit([texts[row] for row in learned], table.data.fake[learned])
    return np.asarray(pipeline.predict_proba([texts[row] for row in held_out])[:, 1])


def random_forest(table: TermTable, learned: Array, held_out: Array) -> Array:
    lesson = Lesson(table, learned)
    axes = [latent_axes(block) for block in lesson.blocks]
    known, unseen = (
        np.hstack([block.matrix @ each for block, each in zip(table.tfidf(learned, rows), axes, strict=True)])
        for rows in (learned, held_out)
    )
    forest = RandomForestClassifier(min_samples_leaf=3, random_state=0).fit(
        known, lesson.fake, lesson.weights
    )
    return np.asarray(forest.predict_proba(unseen)[:, 1])


def _parts(kind: str, *, title: bool) -> Recipe:
    blocks, learners, _ = RECIPES[kind]
    return Recipe([block for block in blocks if (block.part == "title") == title], learners)


_GRAMMARS = {
    "patterns only": [PATTERNS],
    "patterns and sentiment": [PATTERNS, MOODS],
    "patterns and stop words": [PATTERNS, STOP_WORDS],
}

# For each kind, its variants by name.
VARIANTS: dict[str, dict[str, Recipe]] = {
    "naive-bayes": {
        "title only": _parts("naive-bayes", title=True),
        "text only": _parts("naive-bayes", title=False),
        "words only": Recipe([Block("text", "word")], [naive_bayes]),
        "words without stop words": Recipe([Block("text", "content word")], [naive_bayes]),
        "stems": Recipe([Block("text", "stem")], [naive_bayes]),
        "lemmas": Recipe([Block("text", "lemma")], [naive_bayes]),
    },
    "grammar": {name: Recipe(blocks, [latent_logistic]) for name, blocks in _GRAMMARS.items()},
    "embedding": {
        "title only": _parts("embedding", title=True),
        "text only": _parts("embedding", title=False),
        "outlet tags kept": RECIPES["embedding"]._replace(tidy=False),
    },
}

BASELINES: dict[str, dict[str, tuple[Recipe, Baseline]]] = {
    "naive-bayes": {"plain pipeline": (Recipe([Block("title", "word")], []), plain_pipeline)},
    "grammar": {"by random forest": (RECIPES["grammar"], random_forest)},
}
