"""Model versions: which is active, and their figures and arrays."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select, update

from corpus.db.connection import Database
from corpus.db.schema import model_versions, state
from corpus.errors import NewssiftError
from corpus.sites import evidence
from corpus.sites.risk import RiskScale
from corpus.utils.dates import now

KEPT_ARRAYS = 10  # the newest versions that one can go back to; each takes several megabytes
KEPT_DAYS = 14  # for which each day's last active version is kept too: time to notice a bad one

_columns = model_versions.c
_FIELDS = _columns["id", "kind", "created_at", "active", "pinned", "figures", "refusal", "fell_from"]
_VERSIONS = select(*_FIELDS, _columns.arrays.is_not(None)).order_by(_columns.id.desc())


class Version(NamedTuple):
    id: int
    kind: str
    created_at: datetime
    active: bool
    pinned: bool
    figures: Any  # the classifier's own; nothing here reads it
    refusal: str | None  # why it has never been active, if it has not
    fell_from: int | None  # a recent version whose figures were far better
    usable: bool  # its arrays are still kept


def active_version(db: Database) -> Version | None:
    with db.read() as connection:
        row = connection.execute(_VERSIONS.where(_columns.active)).first()
    return Version._make(row) if row else None


def list_versions(db: Database, limit: int | None = None) -> list[Version]:
    """Newest first."""
    with db.read() as connection:
        return [Version._make(row) for row in connection.execute(_VERSIONS.limit(limit))]


def load_arrays(db: Database, model_id: int) -> bytes:
    with db.read() as connection:
        _require_usable(connection, model_id)
        return bytes(connection.execute(select(_columns.arrays).where(_columns.id == model_id)).scalar_one())


def last_trained_on(db: Database) -> Any:
    """What the newest version was trained on, whether or not it was promoted."""
    with db.read() as connection:
        return connection.scalar(select(_columns.trained_on).order_by(_columns.id.desc()).limit(1))


def recently_active(db: Database) -> list[Version]:
    """The usable versions that were active in the last two weeks, newest first."""
    with db.read() as connection:
        return _recently_active(_usable(connection))


def add_version(
    db: Database,
    kind: str,
    arrays: bytes,
    figures: Any,
    trained_on: Any,
    refusal: str | None = None,
    fell_from: int | None = None,
    risk_scale: RiskScale | None = None,
) -> int:
    """It becomes active unless there is a refusal."""
    row = {"kind": kind, "arrays": arrays, "figures": figures, "trained_on": trained_on}
    row |= {"refusal": refusal, "fell_from": fell_from, "risk_scale": risk_scale}
    adding = insert(model_versions).values(created_at=now(), active=False, pinned=False, **row)
    with db.write() as connection:
        model_id: int = connection.execute(adding.returning(_columns.id)).scalar_one()
        if not refusal:
            _activate(connection, model_id, pinned=False)
        _expire(connection)
    return model_id


def pin_version(db: Database, model_id: int) -> None:
    with db.write() as connection:
        _require_usable(connection, model_id)
        _activate(connection, model_id, pinned=True)


def deactivate(db: Database, model_id: int, reason: str) -> None:
    with db.write() as connection:
        active = update(model_versions).where(_columns.id == model_id, _columns.active)
        if connection.execute(active.values(active=False, pinned=False)).rowcount:
            connection.execute(update(state).values(no_model_reason=reason))


def release_pin(db: Database) -> bool:
    """Whether a version was pinned."""
    with db.write() as connection:
        return bool(
            connection.execute(update(model_versions).where(_columns.pinned).values(pinned=False)).rowcount
        )


def no_model_reason(db: Database) -> str:
    with db.read() as connection:
        return str(connection.scalar(select(state.c.no_model_reason)))


def set_no_model_reason(db: Database, reason: str) -> None:
    with db.write() as connection:
        connection.execute(update(state).values(no_model_reason=reason))


def _usable(connection: Connection) -> list[Version]:
    return [Version._make(row) for row in connection.execute(_VERSIONS.where(_columns.arrays.is_not(None)))]


def _recently_active(newest_first: list[Version]) -> list[Version]:
    promoted = [version for version in newest_first if not version.refusal]
    # The newest of the older ones was active until the next came.
    recent = sum(now() - version.created_at < timedelta(days=KEPT_DAYS) for version in promoted)
    return promoted[: recent + 1]


def _expire(connection: Connection) -> None:
    usable = _usable(connection)
    last_of_day = {version.created_at.date(): version.id for version in reversed(_recently_active(usable))}
    kept = {*last_of_day.values(), *(version.id for version in usable[:KEPT_ARRAYS])}
    for version in usable:
        if version.active:  # and the one that its notes advise going back to
            kept |= {version.id, version.fell_from or version.id}
    expired = _columns.id.in_([version.id for version in usable if version.id not in kept])
    connection.execute(update(model_versions).where(expired).values(arrays=None, trained_on={}))


def _require_usable(connection: Connection, model_id: int) -> None:
    kept = select(_columns.arrays.is_not(None)).where(_columns.id == model_id)
    usable = connection.scalar(kept) if 0 < model_id < 2**31 else None
    if usable is None:
        raise NewssiftError(f"There is no model {model_id}. `newssift models` lists them.")
    if not usable:
        raise NewssiftError(
            f"Only the figures of model {model_id} are left. `newssift models` shows which versions are kept."
        )


def _activate(connection: Connection, model_id: int, *, pinned: bool) -> None:
    connection.execute(update(model_versions).where(_columns.active).values(active=False, pinned=False))
    connection.execute(
        update(model_versions).where(_columns.id == model_id).values(active=True, pinned=pinned, refusal=None)
    )
    scale = connection.scalar(select(_columns.risk_scale).where(_columns.id == model_id))
    evidence.set_scale(connection, RiskScale(*scale or ()))
    connection.execute(update(state).values(no_model_reason="Not scored yet. The next crawl will score it."))
