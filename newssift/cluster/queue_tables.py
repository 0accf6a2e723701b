"""Makes the job queue's tables, or brings them up to date. procrastinate ships only the SQL for that."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from procrastinate.schema import SchemaManager

from corpus.db.connection import Database

# The table's comment names its last migration. Those of the first release have no comment.
_FIRST_RELEASE = "03.04.00_50_post_add_retry_failed_job_procedure.sql"
_COMMENT = (
    "SELECT obj_description(oid, 'pg_class') FROM pg_class WHERE oid = to_regclass('procrastinate_jobs')"
)


def prepare_queue_tables(db: Database) -> None:
    migrations = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))

    def due_scripts(table: Sequence[str | None] | None) -> list[str]:
        if not table:
            return [SchemaManager.get_schema()]
        return [each.read_text() for each in migrations if each.name > (table[0] or _FIRST_RELEASE)]

    with db.read() as connection:  # so that a queue that is up to date waits for no writer
        if not due_scripts(connection.exec_driver_sql(_COMMENT).first()):
            return
    with db.write() as connection:  # workers that start together take turns
        driver: Any = connection.connection.driver_connection  # which takes a whole script
        for script in due_scripts(connection.exec_driver_sql(_COMMENT).first()):
            # One transaction leaves no half-upgraded queue, and the tables are small.
            driver.execute(script.replace("INDEX CONCURRENTLY", "INDEX"))
        driver.execute(f"COMMENT ON TABLE procrastinate_jobs IS '{migrations[-1].name}'")
