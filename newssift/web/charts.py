"""Lays out charts. It gives only numbers and words; `charts.html` draws and escapes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from math import ceil, floor, log10
from statistics import fmean
from typing import Literal, NamedTuple

from classifier.evaluation.figures import Epoch, HeldOut, MappedWord, Word
from corpus.articles.search import Row

# In the SVG's own units, which are about a pixel each on a phone.
WIDTH, HEIGHT = 360, 270
LEFT, RIGHT, TOP, BOTTOM = 50, 346, 10, 226
MAP_WIDTH, MAP_HEIGHT, MAP_MARGIN, MAP_TYPE_SIZE = 720, 420, 20, 12
CLOUD_WORDS = 45
SMALLEST_TYPE, LARGEST_TYPE = 12, 32
LETTER_WIDTH = 0.58  # of the type size; a generous mean, since the reader's font is unknown
LONGEST_WORD = 28
PERIODS = 24  # of a site's scores over time
MOST_DOTS = 30  # more would hide their line

Point = tuple[float, float]
_COORDINATES: tuple[Literal["x", "y"], ...] = ("x", "y")


class Axis(NamedTuple):
    name: str
    ticks: dict[float, str]  # the first and last are its ends

    def share(self, value: float) -> float:
        low, high = min(self.ticks), max(self.ticks)
        return (value - low) / (high - low) if high > low else 0.5


@dataclass
class Plot:
    x: Axis
    y: Axis
    lines: dict[str, list[Point]]
    diagonal: str | None = None  # what a line from corner to corner would mean

    def across(self, value: float) -> float:
        return round(LEFT + self.x.share(value) * (RIGHT - LEFT), 1)

    def down(self, value: float) -> float:
        return round(BOTTOM - self.y.share(value) * (BOTTOM - TOP), 1)


class Sized(NamedTuple):
    text: str
    size: float


class CloudRow(NamedTuple):
    baseline: float
    words: list[Sized]


class Dot(NamedTuple):
    word: str
    fake: bool
    x: float
    y: float
    named: bool  # whether there is room to write the word beside it


def calibration(held_out: HeldOut) -> Plot:
    points = [(point["score"], point["fake_share"]) for point in held_out["calibration"]]
    return Plot(_axis("Score", [0, 1]), _axis("Share that were fake", [0, 1]), {"Model": points}, "Perfect")


def roc(held_out: HeldOut) -> Plot:
    points = sorted((point["false_alarms"], point["recall"]) for point in held_out["roc"])
    x, y = _axis("Reputable articles flagged", [0, 1]), _axis("Fake articles caught", [0, 1])
    return Plot(x, y, {"Model": points}, "Chance")


def history(versions: dict[int, HeldOut]) -> Plot:
    numbers = sorted(versions)
    lines: dict[str, list[Point]] = {
        "Balanced accuracy": [(number, versions[number]["balanced_accuracy"]) for number in numbers],
        "AUC": [(number, versions[number]["auc"]) for number in numbers],
    }
    return Plot(_steps("Version", numbers), _axis("Held out", [0.9, 1, *_heights(lines)]), lines)


def site_scores(scores: Sequence[tuple[datetime, float]]) -> Plot | None:
    """The mean score in each of some equal periods. `scores` come oldest first, and must span two days."""
    days = [(when.toordinal(), score) for when, score in scores]
    if not days or days[0][0] == days[-1][0]:
        return None
    first, last = days[0][0], days[-1][0]
    width = ceil((last - first + 1) / PERIODS)
    periods = [list(period) for _, period in groupby(days, lambda each: (each[0] - first) // width)]
    points = [(fmean(day for day, _ in period), fmean(score for _, score in period)) for period in periods]
    return Plot(_dates(first, last), _axis("Mean score", [0, 1]), {"Its articles": points})


def attention(rows: Sequence[Row]) -> Plot | None:
    """Each label's share, over two periods or more."""
    lines: dict[str, list[Point]] = {}
    for row in sorted(rows, key=lambda row: row["label"]):
        lines.setdefault(row["label"], []).append((row["period"].toordinal(), 100 * row["share"]))
    if not rows or rows[0]["period"] == rows[-1]["period"]:
        return None
    days = _dates(rows[0]["period"].toordinal(), rows[-1]["period"].toordinal())
    return Plot(days, _axis("Share of articles, %", [0, max(_heights(lines)) or 1]), lines)


def training(curves: Sequence[Epoch]) -> dict[str, Plot]:
    epochs = _steps("Epoch", [epoch["epoch"] for epoch in curves])
    loss: dict[str, list[Point]] = {
        "Held out": [(epoch["epoch"], epoch["held_out_loss"]) for epoch in curves],
        "Training": [(epoch["epoch"], epoch["loss"]) for epoch in curves],
    }
    accuracy: dict[str, list[Point]] = {
        "Held out": [(epoch["epoch"], epoch["held_out_accuracy"]) for epoch in curves],
        "Training": [(epoch["epoch"], epoch["accuracy"]) for epoch in curves],
    }
    return {
        "Loss in training": Plot(epochs, _axis("Log loss", [0, 0.1, *_heights(loss)]), loss),
        "Accuracy in training": Plot(epochs, _axis("Accuracy", [0.9, 1, *_heights(accuracy)]), accuracy),
    }


def cloud(words: Sequence[Word]) -> list[CloudRow]:
    """Rows of words, the weightiest in the middle. The browser spaces each row, so none overlap."""
    rows: list[list[Sized]] = []
    room = 0.0
    for word in _sized(words[:CLOUD_WORDS]):
        width = _width(word.text + " ", word.size)
        if width > room:
            rows.append([])
            room = WIDTH * max(0.55, 1 - 0.004 * len(rows) ** 2)  # outer rows are shorter, for a round shape
        rows[-1].append(word)
        room -= width
    laid_out, baseline = [], 0.0
    for row in _middle_out(rows):
        size = max(word.size for word in row)
        laid_out.append(CloudRow(round(baseline + size, 1), _middle_out(row)))
        baseline += size * 1.25
    return laid_out


def word_map(words: Sequence[MappedWord]) -> list[Dot]:
    """A dot for each word. Where names would collide, the weightier word keeps its name."""
    x, y = (Axis("", {word[name]: "" for word in words}) for name in _COORDINATES)
    taken: list[tuple[float, float, float]] = []
    dots = []
    for word in sorted(words, key=lambda word: -abs(word["weight"])):
        left = MAP_MARGIN + x.share(word["x"]) * (MAP_WIDTH - 6 * MAP_MARGIN)  # names run to the right
        top = MAP_MARGIN + (1 - y.share(word["y"])) * (MAP_HEIGHT - 2 * MAP_MARGIN)
        right = left + _width(word["word"] + "  ", MAP_TYPE_SIZE)
        named = right < MAP_WIDTH and not any(
            left < end and start < right and abs(top - line) <= MAP_TYPE_SIZE for start, end, line in taken
        )
        if named:
            taken.append((left, right, top))
        dots.append(Dot(word["word"], word["weight"] > 0, round(left, 1), round(top, 1), named))
    return dots


def _axis(name: str, values: Sequence[float]) -> Axis:
    """Round ticks that take in all the values."""
    step = _round_step((max(values) - min(values)) / 5)
    first, last = floor(round(min(values) / step, 6)), ceil(round(max(values) / step, 6))
    return Axis(name, {n * step: f"{n * step:g}" for n in range(first, last + 1)})


def _dates(*days: int) -> Axis:
    return Axis("Published", {day: f"{date.fromordinal(day):%Y-%m-%d}" for day in days})


def _steps(name: str, numbers: Sequence[int]) -> Axis:
    """An axis of whole numbers."""
    first, last = min(numbers), max(numbers)
    step = int(_round_step(max(1, (last - first) / 6)))
    inner = [n for n in range(first, last) if n % step == 0 and min(n - first, last - n) >= step / 2]
    return Axis(name, {n: str(n) for n in (first, *inner, last)})


def _round_step(least: float) -> float:
    power = 10.0 ** floor(log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def _heights(lines: dict[str, list[Point]]) -> Iterable[float]:
    return (height for points in lines.values() for _, height in points)


def _sized(words: Sequence[Word]) -> Iterable[Sized]:
    weights = Axis("", {abs(word["weight"]): "" for word in words})
    for word in words:
        text = word["word"] if len(word["word"]) <= LONGEST_WORD else word["word"][: LONGEST_WORD - 1] + "…"
        size = SMALLEST_TYPE + weights.share(abs(word["weight"])) * (LARGEST_TYPE - SMALLEST_TYPE)
        yield Sized(text, round(min(size, WIDTH / _width(text + " ", 1)), 1))


def _width(text: str, size: float) -> float:
    return sum(1.3 if letter.isupper() else 1 for letter in text) * size * LETTER_WIDTH


def _middle_out[T](items: list[T]) -> list[T]:
    return items[1::2][::-1] + items[::2]
