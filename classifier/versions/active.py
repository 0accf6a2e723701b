"""The active model: loading it, choosing another version, and renewing the stored scores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from classifier.scoring.stored_model import StoredModel
from corpus.articles.scores import all_ids, renew_scores, waiting_ids
from corpus.db.connection import Database
from corpus.errors import NewssiftError
from corpus.models import versions
from corpus.models.versions import Version
from corpus.utils.batches import batches
from corpus.utils.progress import Progress
from corpus.workspace import Workspace

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer

BATCH = 250  # articles scored between two writes
LOCK = "training"


def stored_model(db: Database, model_id: int | None = None) -> StoredModel | None:
    """That version, or by default the active one, if there is one."""
    model_id = model_id or (version.id if (version := versions.active_version(db)) else None)
    return StoredModel(model_id, versions.load_arrays(db, model_id)) if model_id else None


def load_scorer(db: Database, model_id: int | None = None) -> "Scorer | None":
    return stored.load() if (stored := stored_model(db, model_id)) else None


def require_version(db: Database) -> Version:
    if version := versions.active_version(db):
        return version
    raise NewssiftError(
        "There is no model yet. Crawl or import labelled articles, then run `newssift train`."
    )


def rescore(workspace: Workspace, progress: Progress | None = None) -> int:
    """Renew every score with the active model, and return how many articles it saw."""
    db = workspace.db
    with db.lock(LOCK):
        require_version(db)
        return _score(db, all_ids(db), progress)


def use_version(workspace: Workspace, model_id: int, progress: Progress | None = None) -> int:
    """Make a version active and pin it. Returns how many scores were renewed."""
    with workspace.db.lock(LOCK):
        versions.pin_version(workspace.db, model_id)
        return score_waiting(workspace.db, progress)


def score_waiting(db: Database, progress: Progress | None) -> int:
    """Score the articles that have no score, or have one from a version that was gone back from."""
    active = versions.active_version(db)
    return _score(db, waiting_ids(db, active.id), progress) if active else 0


def _score(db: Database, ids: Sequence[int], progress: Progress | None) -> int:
    if not ids or not (scorer := load_scorer(db)):
        return 0
    done = 0
    for some in batches(ids, BATCH):
        done += renew_scores(db, some, scorer.score)
        if progress:
            progress(done, len(ids))
    return done
