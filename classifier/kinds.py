"""What each kind of model is made of."""

from typing import NamedTuple

from classifier.features.hashing import Block
from classifier.training import learners
from classifier.training.learners import Learner


class Recipe(NamedTuple):
    blocks: list[Block]
    learners: list[Learner]
    tidy: bool = True  # whether outlets' names, credits and standing lines are taken out


# Blocks with few terms get less emphasis: a model that weighs all terms together learns sites from them.
WORDS_AND_STYLE = [
    Block("text", "token", emphasis=1.2),
    Block("text", "word", (2,)),
    Block("text", "masked", (3,), emphasis=0.8),
    Block("text", "suffix", (2,)),
    Block("title", "word"),
    Block("title", "shape", (1, 2, 3), emphasis=0.5),
    Block("opening", "masked", (1, 2), emphasis=0.8),
    Block("ending", "masked", (1, 2), emphasis=0.8),
]
FINER_STYLE = [
    Block("text", "masked", (2,)),
    Block("text", "skeleton", (1, 2)),
    Block("text", "characters", (4,), emphasis=1.2),
]
PATTERNS = Block("text", "part of speech", (1, 2, 3))
MOODS = Block("text", "mood")
STOP_WORDS = Block("text", "stop word")

RECIPES = {
    "naive-bayes": Recipe(WORDS_AND_STYLE, [learners.naive_bayes]),
    "logistic": Recipe(WORDS_AND_STYLE, [learners.logistic]),
    "sgd": Recipe(WORDS_AND_STYLE, [learners.sgd]),
    "grammar": Recipe([PATTERNS, MOODS, STOP_WORDS], [learners.latent_logistic]),
    "embedding": Recipe([Block("text", "token"), Block("title", "token")], [learners.network]),
    "ensemble": Recipe(WORDS_AND_STYLE + FINER_STYLE, [learners.naive_bayes, learners.contrast_ridge]),
}
