"""What is known about a model, as plain JSON: stored with each version, and returned by `evaluate`."""

from typing import Literal, NotRequired, TypedDict

Split = Literal["sites", "random", "dates", "file"]

SPLIT_NAMES: dict[Split, str] = {
    "sites": "unseen sites",
    "random": "random split",
    "dates": "later dates",
    "file": "test file",
}


class Confusion(TypedDict):
    """Articles by label and by verdict."""

    fake_as_fake: int
    fake_as_unsure: int
    fake_as_reputable: int
    reputable_as_fake: int
    reputable_as_unsure: int
    reputable_as_reputable: int


class RiskFigures(TypedDict):
    """How `risk` does, from the scores of the article and its site. Copies and ties are left out."""

    balanced_accuracy: float
    auc: float
    reputable_kept: float  # the share whose decision is `keep`
    fake_kept: float


class CalibrationPoint(TypedDict):
    score: float  # mean score of the bin
    fake_share: float  # as if both labels were equally common
    articles: int


class RocPoint(TypedDict):
    false_alarms: float  # share of reputable articles above the threshold
    recall: float  # share of fake articles above it


class MisjudgedSite(TypedDict):
    site: str
    label: str
    articles: int
    wrong: int  # those with the other label as their verdict


class HeldOut(TypedDict):
    """How the model did on articles that it had not learned from. Fake is the positive label."""

    articles: int
    sites: int
    base_rate: float  # share of fake articles
    balanced_accuracy: float
    balanced_accuracy_interval: list[float]  # 95%, [low, high], resampling sites
    auc: float
    auc_interval: list[float]
    precision: float  # of the verdict `fake`, as is the recall
    precision_when_rare: float  # if only 3% of articles were fake
    recall: float
    calibration_error: float
    confusion: Confusion
    calibration: list[CalibrationPoint]
    roc: list[RocPoint]
    misjudged_sites: list[MisjudgedSite]  # most errors first
    risk: NotRequired[RiskFigures]  # version 0.1 had none, and counted its confusion at a score of 0.5


class Word(TypedDict):
    word: str
    weight: float  # positive: like fake sites


class MappedWord(Word):
    x: float  # the first two principal components of the word's embedding
    y: float


class Epoch(TypedDict):
    epoch: int
    loss: float  # log loss on the training articles
    accuracy: float
    held_out_loss: float
    held_out_accuracy: float


class LabelData(TypedDict):
    """What a model learned one label from."""

    articles: int
    sites: int
    first: str | None  # ISO dates of publication; None if no article has one
    last: str | None


class Figures(TypedDict):
    split: Split  # how `held_out` was held out
    held_out: HeldOut
    fake: LabelData
    reputable: LabelData
    languages: list[str]
    fake_from: float  # the verdict is `fake` above this score,
    reputable_to: float  # `reputable` below this one, and `unsure` between them
    risk_scale: NotRequired[list[float]]
    fake_words: list[Word]  # weightiest first
    reputable_words: list[Word]
    notes: list[str]  # whole sentences
    curves: list[Epoch]  # empty but for the embedding model
    word_map: list[MappedWord]  # likewise


class Result(TypedDict):
    model: str  # a kind, such as "naive-bayes", or a variant, such as "naive-bayes, title only"
    figures: Figures


class Evaluation(TypedDict):
    results: list[Result]  # one for each model and split
    notes: list[str]  # such as why a split was left out
