"""Brings a database up to the current schema, in one transaction: after a kill it starts again."""

from pathlib import Path

from sqlalchemy import Connection, inspect
lazy from alembic import command
lazy from alembic.config import Config

from corpus.errors import NewssiftError
from corpus.utils.progress import progress_bar
lazy from corpus.db.connection import Database
lazy from corpus.db.views import create_views, drop_views
lazy from corpus.sites import evidence

# Read from the files' names, so that opening an up-to-date corpus does not import Alembic.
REVISIONS = tuple(sorted(path.name[:4] for path in Path(__file__).with_name("versions").glob("0*.py")))


def upgrade(db: Database) -> None:
    with db.read() as connection:
        if _revision(connection, db.name) == REVISIONS[-1]:
            return

    with db.write() as connection, progress_bar("Upgrading the corpus") as progress:
        if (revision := _revision(connection, db.name)) == REVISIONS[-1]:  # another process was first
            return
        steps = REVISIONS[REVISIONS.index(revision) + 1 if revision else 0 :]
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
        drop_views(connection)
        for done, step in enumerate(steps):
            progress(done, len(steps) + 1)
            command.upgrade(config, step)
        create_views(connection)
        progress(len(steps), len(steps) + 1)
        evidence.rebuild(connection)


def _revision(connection: Connection, name: str) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision not in (None, *REVISIONS):
        raise NewssiftError(
            f"{name} was written by a newer newssift, or by another program. Upgrade newssift."
        )
    return revision
