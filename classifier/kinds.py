"""Every kind of model. A new kind is one entry in KINDS. `--help` imports this, so it stays light."""

from collections.abc import Sequence
from typing import NamedTuple

from classifier.features.groups import FINER_STYLE, MOODS, PATTERNS, STOP_WORDS, WORDS_AND_STYLE, FeatureGroup
from corpus.errors import NewssiftError
lazy from corpus.blacklist.sites import SiteList


class Learner(NamedTuple):
    function: str  # its name in training/learners.py
    slope_per_group: bool = False  # it fits each feature group apart, so calibration may weigh them apart
    emphasis: float = 1  # beside the other learners; the smaller, the less calibration changes the ratio


class ModelSpec(NamedTuple):
    """What a kind of model is made of."""

    groups: Sequence[FeatureGroup]
    learners: Sequence[Learner]
    max_articles: int = 3000  # of each label: more sites help, more articles a site hardly do
    clean: bool = True  # whether outlets' names, credits and boilerplate lines are taken out

    @property
    def needs_vectors(self) -> bool:
        return VECTOR_LOGISTIC in self.learners


NAIVE_BAYES = Learner("naive_bayes", slope_per_group=True)
VECTOR_LOGISTIC = Learner("vector_logistic", emphasis=0.2)
DEFAULT_KIND = "naive-bayes"
KINDS = {
    DEFAULT_KIND: ModelSpec(WORDS_AND_STYLE, [NAIVE_BAYES]),
    # Calibration alone would trust Naive Bayes more, which does worse on other kinds of site.
    "transformer": ModelSpec(WORDS_AND_STYLE, [NAIVE_BAYES._replace(emphasis=0.1), VECTOR_LOGISTIC]),
    "logistic": ModelSpec(WORDS_AND_STYLE, [Learner("logistic")]),
    "sgd": ModelSpec(WORDS_AND_STYLE, [Learner("sgd")]),
    "grammar": ModelSpec([PATTERNS, MOODS, STOP_WORDS], [Learner("latent_logistic")]),
    "embedding": ModelSpec(
        [FeatureGroup("text", "token"), FeatureGroup("title", "token")], [Learner("network")]
    ),
    # It needs about four times the memory for an article, and must stay under 1 GB.
    "ensemble": ModelSpec(WORDS_AND_STYLE + FINER_STYLE, [NAIVE_BAYES, Learner("contrast_ridge")], 1300),
}
KINDS_WITHOUT_DOWNLOAD = tuple(kind for kind, spec in KINDS.items() if not spec.needs_vectors)


def known_kind(kind: str, place: str = "") -> str:
    if kind not in KINDS:
        raise NewssiftError(f"{place}model must be one of {', '.join(KINDS)}, not {kind[:80]!r}.")
    return kind


def listed_kind(site_list: SiteList) -> str | None:
    """The kind that the list's settings name, if any. The list's parser does not know the kinds."""
    kind = site_list.settings.model
    return kind and known_kind(kind, site_list.places["model"])
