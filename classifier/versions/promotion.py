"""Whether a candidate replaces the active model, and whether the user should look at the list if it does.

The rule: both models score the same held-out articles, with today's labels. The candidate is refused if its
AUC there is lower by REFUSED_GAP, with statistical significance. Those articles are the list's, with any
reviews, since an imported file may be wrong throughout. Where the list has too few, it must pass both on the
sites that both models know and on the reviews: people review what a model got wrong, so on those alone a
worse one can win. A candidate that passes is also compared with one that learned from no import, since the
active model may have learned the same file.
"""

from collections.abc import Callable, Sequence

import numpy as np

from classifier.evaluation.figures import Figures
from classifier.evaluation.metrics import auc, clearly_better
from classifier.features.hashing import Array
from classifier.scoring.scorer import Scorer
from classifier.training.dataset import Dataset
from classifier.training.sampling import MIN_STORIES
from classifier.versions.candidate import Candidate
from corpus.db.connection import Database
from corpus.models import versions
from corpus.models.training_rows import Example
from corpus.models.versions import Version

COMPARED_ARTICLES = 1500  # enough to show a clear gap, and few enough to add only seconds
REFUSED_GAP = 0.03  # of AUC; a model that knows newer articles is worth a smaller loss
REFUSED_GAP_OF_ANOTHER_KIND = 0.15  # the user chose it, perhaps for its speed or its reasons
ALARMING_FALL = 0.1  # new sites and articles alone move AUC by several points


def refusal(candidate: Candidate, is_same_kind: bool, active: Version, scorer: Scorer) -> str | None:
    """Why the candidate must not replace the active version, if it must not."""
    if active.pinned:
        return f"Not promoted: model {active.id} is pinned until `newssift models --release`."
    # An active model that has seen these sites would win unfairly.
    has_seen_them = (active.figures["split"], candidate.figures["split"]) == ("random", "sites")
    gap = REFUSED_GAP if is_same_kind else REFUSED_GAP_OF_ANOTHER_KIND
    for name, rows in _yardsticks(candidate.folds.data, scorer).items():
        rows = rows[candidate.folds.data.subset(rows).balanced_sample(COMPARED_ARTICLES)]
        data, ours = candidate.folds.data.subset(rows), candidate.scores[rows]
        articles = [each.article for each in data.examples]
        scores = [0.5] * len(rows) if has_seen_them else scorer.probabilities(articles)
        theirs = np.array([0.5 if each is None else each for each in scores])
        if clearly_better(theirs, ours, data, gap):
            rival = "chance" if has_seen_them else f"model {active.id}"
            areas = f"AUC {auc(ours, data.fake):.3f} against {auc(theirs, data.fake):.3f}"
            return f"Not promoted: clearly worse than {rival} ({areas} on {name})."
    return None


def without_bad_imports(candidate: Candidate, train: Callable[[Sequence[Example]], Candidate]) -> Candidate:
    """The candidate, or if its imported labels make it far worse, one that is trained without them."""
    data = candidate.folds.data
    sources = _label_sources(data)
    own, listed = np.flatnonzero(sources != "import"), np.flatnonzero(sources == "list")
    if len(own) == len(data) or not data.has_enough_sites(listed):
        return candidate
    area = auc(candidate.scores[listed], data.fake[listed])
    if area > 1 - ALARMING_FALL:
        return candidate
    rival = train(data.subset(own).examples)
    theirs = rival.scores[sources[own] == "list"]
    if not clearly_better(theirs, candidate.scores[listed], data.subset(listed), ALARMING_FALL):
        return candidate
    rival.figures["notes"].append(
        "Imported labels were left out, since they lower its AUC on the list's sites "
        f"to {area:.3f}. Check that each file was imported the right way round."
    )
    return rival


def fell_from(db: Database, kind: str, figures: Figures) -> Version | None:
    """The best recent version, if these figures are far below its own."""
    area = figures["held_out"]["auc"]
    better = [
        version
        for version in versions.recently_active(db)
        if (version.kind, version.figures["split"]) == (kind, figures["split"])
        and (held_out := version.figures["held_out"])["auc"] - area >= ALARMING_FALL
        and held_out["auc_interval"][0] > area
    ]
    return max(better, key=lambda version: (version.figures["held_out"]["auc"], version.id), default=None)


def fall_warning(figures: Figures, better: Version) -> str:
    areas = better.figures["held_out"]["auc"], figures["held_out"]["auc"]
    return (
        f"AUC fell from {areas[0]:.3f} (model {better.id}) to {areas[1]:.3f}, so some labels may be wrong. "
        f"`newssift blacklist suggest` shows the sites in doubt, "
        f"and `newssift models --use {better.id}` goes back."
    )


def _yardsticks(data: Dataset, active: Scorer) -> dict[str, Array]:
    """The sets of rows on which a candidate must not fail, by name."""
    sources = _label_sources(data)
    if data.fewest_articles(sources == "list") >= MIN_STORIES:
        return {"the list's sites and reviews": np.flatnonzero(sources != "import")}
    known = np.array([each.article.site in active.model.site_folds for each in data.examples])
    others = {"the sites that both know": known | (sources == "list"), "the reviews": sources != "import"}
    usable = {
        name: np.flatnonzero(chosen)
        for name, chosen in others.items()
        if data.fewest_articles(chosen) >= MIN_STORIES
    }
    return usable or {"the same articles": np.arange(len(data))}


def _label_sources(data: Dataset) -> Array:
    return np.array([each.label_source for each in data.examples])
