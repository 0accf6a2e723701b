"""Whether a candidate replaces the active model, and whether the user should look at the list if it does."""

from typing import TYPE_CHECKING

from classifier.evaluation.figures import Figures
from classifier.limits import ALARMING_FALL
from corpus.db.connection import Database
from corpus.models import versions
from corpus.models.training_rows import LabelCounts
from corpus.models.versions import Version

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer
    from classifier.versions.candidate import Candidate

WITHDRAWN_SHARE = 0.1  # of a model's articles; past that, it stands for a corpus that the user gave up


def refusal(
    db: Database, candidate: "Candidate", kind: str, labels: LabelCounts, active: Version, scorer: "Scorer"
) -> str | None:
    """Why the candidate, trained on those labels, must not replace the active version, if it must not."""
    if active.pinned:
        return f"Not promoted: model {active.id} is pinned until `newssift models --release`."
    # Another kind is the user's choice, and a model that has seen every site cannot be fairly compared.
    if kind != active.kind or (active.figures["split"], candidate.figures["split"]) == ("random", "sites"):
        return None
    if (then := versions.trained_on(db, active.id)) and _much_withdrawn(then["labels"], labels):
        return None
    shortfall = candidate.shortfall(scorer)
    return shortfall and f"Not promoted: clearly worse than model {active.id} ({shortfall})."


def note_fall(db: Database, kind: str, figures: Figures) -> None:
    """Warn in the figures if they are far below a recent version's, which retrains alone must not hush."""
    area = figures["held_out"]["auc"]
    better = [
        (held_out["auc"], version.id)
        for version in versions.recently_active(db)
        if (version.kind, version.figures["split"]) == (kind, figures["split"])
        and (held_out := version.figures["held_out"])["auc"] - area >= ALARMING_FALL
        and held_out["auc_interval"][0] > area
    ]
    if better:
        best, figures["fell_from"] = max(better)
        figures["notes"].insert(
            0,
            f"AUC fell from {best:.3f} (model {figures['fell_from']}) to {area:.3f}, so some labels may be "
            "wrong. `newssift blacklist suggest` shows the sites in doubt, and "
            f"`newssift models --use {figures['fell_from']}` goes back.",
        )


def _much_withdrawn(then: LabelCounts, now: LabelCounts) -> bool:
    """Whether many of the earlier articles have since been forgotten, unlisted or relabelled."""
    withdrawn = sum(max(0, count - now["counts"].get(name, 0)) for name, count in then["counts"].items())
    return withdrawn > WITHDRAWN_SHARE * sum(then["counts"].values())
