"""Feature groups: the families of terms that a model weighs apart."""

from collections.abc import Sequence
from typing import NamedTuple


class FeatureGroup(NamedTuple):
    """One family of terms, weighted apart from the others."""

    part: str  # title, text, opening, ending, or narration: the text outside quotations
    view: str  # one of the Views in tokens.py, of the TOKEN_TRANSFORMS in linguistic.py, or "characters"
    sizes: Sequence[int] = (1,)  # of its n-grams
    emphasis: float = 1  # its length beside the other groups, for learners that join them

    @property
    def is_body(self) -> bool:
        return self.part in ("text", "narration")


# Each of these helps on a set other than the one that it was trained on. Groups with few terms get less
# emphasis: a model that weighs all terms together learns sites from them.
WORDS_AND_STYLE = [
    FeatureGroup("narration", "token", emphasis=1.2),
    FeatureGroup("narration", "word", (2,)),
    FeatureGroup("narration", "masked", (3,), emphasis=0.8),
    FeatureGroup("title", "word"),
    FeatureGroup("title", "masked", (1, 2), emphasis=0.8),
    FeatureGroup("title", "shape", (1, 2, 3), emphasis=0.5),
    FeatureGroup("ending", "masked", (1, 2), emphasis=0.8),
]
# These help only among sites like those that they were trained on.
FINER_STYLE = [
    FeatureGroup("opening", "masked", (1, 2), emphasis=0.8),
    FeatureGroup("text", "suffix", (2,)),
    FeatureGroup("text", "masked", (2,)),
    FeatureGroup("text", "skeleton", (1, 2)),
    FeatureGroup("text", "characters", (4,), emphasis=1.2),
]
PATTERNS = FeatureGroup("text", "part of speech", (1, 2, 3))
MOODS = FeatureGroup("text", "mood")
STOP_WORDS = FeatureGroup("text", "stop word")
