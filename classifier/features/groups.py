"""Feature groups: the families of terms that a model weighs apart."""

from collections.abc import Sequence
from typing import NamedTuple


class FeatureGroup(NamedTuple):
    """One family of terms, weighted apart from the others."""

    part: str  # text, title, opening or ending
    view: str  # one of words.TOKEN_TRANSFORMS or linguistic.TOKEN_TRANSFORMS, or "characters"
    sizes: Sequence[int] = (1,)  # of its n-grams
    emphasis: float = 1  # its length beside the other groups, for learners that join them


# Groups with few terms get less emphasis: a model that weighs all terms together learns sites from them.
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
