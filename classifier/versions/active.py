"""The active model: loading it, choosing another version, and renewing the stored scores."""

import logging
from collections.abc import Collection, Sequence
from itertools import accumulate
from math import inf
from time import monotonic

from classifier.scoring.stored_model import BulkScorer, StoredModel
from classifier.transformer.source import EncoderUnavailable
from corpus.articles import scores
from corpus.db.connection import Database
from corpus.errors import NewssiftError
from corpus.models import versions
from corpus.models.versions import Version
from corpus.utils.progress import Progress
from corpus.workspace import Workspace
lazy from classifier.scoring.scorer import Scorer

logger = logging.getLogger(__name__)

OLDER_SCORES_SECONDS = 60  # of each run
LOCK = "training"


def stored_model(db: Database, model_id: int | None = None) -> StoredModel | None:
    """That version, or by default the active one. A damaged one stops being active, so a retrain is due."""
    active = versions.active_version(db) if model_id is None else None
    if (wanted := active.id if active else model_id) is None:
        return None
    if (stored := StoredModel(wanted, versions.load_arrays(db, wanted))).is_whole():
        return stored
    damage = f"Model {wanted} is damaged. The next crawl, or `newssift train`, makes a new one."
    versions.deactivate(db, wanted, damage)
    if model_id:
        raise NewssiftError(damage)
    logger.warning(damage)
    return None


def load_scorer(db: Database, model_id: int | None = None) -> Scorer | None:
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
        return _score(db, require_version(db).id, scores.all_ids(db), progress)


def use_version(workspace: Workspace, model_id: int, progress: Progress | None = None) -> int:
    """Make a version active and pin it. Returns how many scores were renewed."""
    with workspace.db.lock(LOCK):
        stored_model(workspace.db, model_id)  # refuses a damaged one
        versions.pin_version(workspace.db, model_id)
        try:
            return renew_due(workspace.db, progress)
        except EncoderUnavailable as lack:
            raise EncoderUnavailable(
                f"Model {model_id} is active and pinned, but cannot score. {lack}"
            ) from lack


def renew_due(db: Database, progress: Progress | None) -> int:
    """Give the active model's score to what has none or is recent, and to older articles for a while."""
    if not (active := versions.active_version(db)):
        return 0
    done = _score(db, active.id, scores.urgent_ids(db, active.id), progress)
    return done + _score(db, active.id, scores.outdated_ids(db, active.id), progress, OLDER_SCORES_SECONDS)


def renew_for(db: Database, article_ids: Collection[int], site_names: Collection[str]) -> None:
    """Give the active model's score to these articles, and to those that give these sites their risk."""
    active = versions.active_version(db)
    ids = scores.outdated_among(db, active.id, article_ids, site_names) if active else []
    _score(db, None, ids, None, must_score=False)  # no score is better than a replaced model's


def left_to_renew(count: int) -> str:
    return f"Scores left to renew: {count:,}. Each crawl renews some, and `newssift rescore` all."


def _score(
    db: Database,
    model_id: int | None,
    ids: Sequence[int],
    progress: Progress | None,
    seconds: float = inf,
    must_score: bool = True,
) -> int:
    if not ids or not (model := stored_model(db, model_id)):
        return 0
    done, deadline = 0, monotonic() + seconds
    for done in accumulate(scores.renew_scores(db, ids, BulkScorer(model, must_score))):
        if progress:
            progress(done, len(ids))
        if monotonic() > deadline:
            break
    return done
