"""What each kind of model is made of."""

from typing import NamedTuple

from classifier.features.hashing import FeatureGroup
from classifier.training import learners
from classifier.training.learners import Learner


class ModelSpec(NamedTuple):
    groups: list[FeatureGroup]
    learners: list[Learner]
    tidy: bool = True  # whether outlets' names, credits and standing lines are taken out


# Blocks with few terms get less emphasis: a model that weighs all terms together learns sites from them.
WORDS_AND_STYLE = [
    FeatureGroup("text", "token", emphasis=1.2),
    FeatureGroup("text", "word", (2,)),
    FeatureGroup("text", "masked", (3,), emphasis=0.8),
    FeatureGroup("text", "suffix", (2,)),
    FeatureGroup("title", "word"),
    FeatureGroup("title", "shape", (1, 2, 3), emphasis=0.5),
    FeatureGroup("opening", "masked", (1, 2), emphasis=0.8),
    FeatureGroup("ending", "masked", (1, 2), emphasis=0.8),
]
FINER_STYLE = [
    FeatureGroup("text", "masked", (2,)),
    FeatureGroup("text", "skeleton", (1, 2)),
    FeatureGroup("text", "characters", (4,), emphasis=1.2),
]
PATTERNS = FeatureGroup("text", "part of speech", (1, 2, 3))
MOODS = FeatureGroup("text", "mood")
STOP_WORDS = FeatureGroup("text", "stop word")

KINDS = {
    "naive-bayes": ModelSpec(WORDS_AND_STYLE, [learners.naive_bayes]),
    "logistic": ModelSpec(WORDS_AND_STYLE, [learners.logistic]),
    "sgd": ModelSpec(WORDS_AND_STYLE, [learners.sgd]),
    "grammar": ModelSpec([PATTERNS, MOODS, STOP_WORDS], [learners.latent_logistic]),
    "embedding": ModelSpec(
        [FeatureGroup("text", "token"), FeatureGroup("title", "token")], [learners.network]
    ),
    "ensemble": ModelSpec(WORDS_AND_STYLE + FINER_STYLE, [learners.naive_bayes, learners.contrast_ridge]),
}
