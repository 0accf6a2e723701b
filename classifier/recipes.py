"""What each kind of model is made of."""

from typing import NamedTuple

from classifier import learners
from classifier.learners import Learner
from classifier.terms import Block


class Recipe(NamedTuple):
    blocks: list[Block]
    learners: list[Learner]
    tidy: bool = True  # whether outlets' names, credits and standing lines are taken out


WORDS = Block("text", "word")
TITLE_WORDS = Block("title", "word")
BAGS_OF_WORDS = [Block("text", "token"), Block("text", "word", (2,)), TITLE_WORDS]
STYLE = [
    Block("text", "masked", (3,)),
    Block("text", "suffix", (2,)),
    Block("text", "punctuation", (1, 2, 3)),
    Block("title", "shape", (1, 2, 3)),
    Block("opening", "masked", (1, 2)),
]
FINER_STYLE = [
    Block("text", "masked", (2,)),
    Block("text", "skeleton", (3,)),
    Block("text", "shape", (2, 3, 4)),
    Block("text", "characters", (4,)),
    Block("ending", "masked", (1, 2)),
]
PATTERNS = Block("text", "part of speech", (1, 2, 3))
MOODS = Block("text", "mood")
STOP_WORDS = Block("text", "stop word")

RECIPES = {
    "naive-bayes": Recipe(BAGS_OF_WORDS + STYLE, [learners.naive_bayes]),
    "logistic": Recipe(BAGS_OF_WORDS + STYLE, [learners.logistic]),
    "sgd": Recipe(BAGS_OF_WORDS + STYLE, [learners.sgd]),
    "grammar": Recipe([PATTERNS, MOODS, STOP_WORDS], [learners.latent_logistic]),
    "embedding": Recipe([WORDS, TITLE_WORDS], [learners.network]),
    "ensemble": Recipe(BAGS_OF_WORDS + STYLE + FINER_STYLE, [learners.naive_bayes, learners.contrast_ridge]),
}
