"""Opening, migrating, locking and sharing a database, and keeping its password out of sight."""

import logging
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update
from support import wait_for
from throwaway_postgres import PASSWORD

from corpus.db import migrations
from corpus.db.connection import URL_VARIABLE, Database
from corpus.db.schema import metadata, state
from corpus.errors import Busy, NewssiftError

OPENER = """
import sys
import alembic.command
from corpus.db.connection import Database
print(flush=True)
sys.stdin.readline()
with Database(sys.argv[1]).lock("crawl") if sys.argv[2:] else Database(sys.argv[1]).read():
    print("in", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def url(each_database, folder):
    return os.environ.get(URL_VARIABLE, f"sqlite:///{folder}/corpus.db")


@pytest.fixture
def db(url):
    with closing(Database(url)) as opened:
        yield opened


@pytest.fixture(scope="module")
def dead_port():
    """Ours, and not listening."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture(autouse=True)
def only_our_ports(dead_port, monkeypatch):
    """However a malformed URL is read, the driver looks up no name and tries no default socket."""
    monkeypatch.setenv("PGHOSTADDR", "127.0.0.1")
    monkeypatch.setenv("PGPORT", str(dead_port))


@contextmanager
def openers(count, *args):
    """Processes that open the database at the same moment."""
    command, pipe = [sys.executable, "-c", OPENER, *args], subprocess.PIPE
    with ExitStack() as stack:
        children = [
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1))
            for _ in range(count)
        ]
        for child in children:
            child.stdout.readline()
        for child in children:
            child.stdin.write("\n")
        assert [child.stdout.readline() for child in children] == ["in\n"] * count
        yield children


def list_text_in(connection):
    return connection.scalar(select(state.c.list_text))


def refusal(location):
    with pytest.raises(NewssiftError) as caught:
        Database(location)
    return str(caught.value)


def test_the_migrations_build_the_schema(db):
    def is_in_schema_py(name, kind, _):  # the full-text index is spelled apart for each database
        return not (name or "").startswith(("text_index", "words", "ix_texts_words"))

    with db.read() as connection:
        options = {"include_name": is_in_schema_py, "compare_server_default": True}
        if db.engine.name == "postgresql":  # Alembic cannot compare NULLS FIRST
            options["include_object"] = lambda _, name, *__: name != "ix_articles_site"
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_every_migration_is_known_without_alembic():
    scripts = ScriptDirectory(str(Path(migrations.__file__).parent))
    assert tuple(script.revision for script in scripts.walk_revisions())[::-1] == migrations.REVISIONS


def test_a_database_from_a_newer_version_is_refused(db, url):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer newssift" in refusal(url)


def test_a_corrupt_file_is_named_and_left_alone(folder):
    (path := folder / "corpus.db").write_bytes(junk := b"not a corpus" * 1000)
    assert refusal(path) == f"Cannot use the database {path}: file is not a database."
    assert path.read_bytes() == junk


def test_a_read_only_folder_is_named():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            message = refusal(Path(name, "corpus.db"))
        finally:
            os.seteuid(user)
    assert message == f"Cannot use the database {name}/corpus.db: unable to open database file."


def test_an_unreachable_server_is_named(dead_port):
    message = refusal(f"postgresql://me@127.0.0.1:{dead_port}/news")
    assert f"127.0.0.1:{dead_port}/news" in message and "refused" in message


def test_a_database_that_cannot_hold_every_language_is_refused(postgres):
    assert "UTF8" in refusal(postgres.new_database("--encoding=SQL_ASCII", "--template=template0"))


def test_processes_may_open_a_new_database_at_once(url):
    with openers(2, url), closing(Database(url)) as db, db.read() as connection:
        assert len(connection.execute(select(state)).all()) == 1


def test_a_lock_excludes_others_until_it_is_released(db, url):
    with closing(Database(url)) as other:
        for _ in range(5):
            with db.lock("crawl"), other.lock("training"), pytest.raises(Busy), other.lock("crawl"):
                pass
            with other.lock("crawl"):
                other.confirm_locks()


def test_a_lock_s_name_makes_no_folder(workspace, folder):
    with workspace.db.lock("crawl of shard 1/2"):
        assert not [path for path in folder.iterdir() if path.is_dir()]


def test_an_old_sqlite_is_refused_before_anything_is_made(monkeypatch, cli, folder):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    assert "needs SQLite 3.35 or later" in cli("status").output and not (folder / "corpus.db").exists()


def test_an_old_postgres_is_refused(postgres, monkeypatch):
    monkeypatch.setattr("corpus.db.connection.LEAST_POSTGRES", 99)
    with pytest.raises(NewssiftError, match="needs PostgreSQL 99 or later"):
        Database(postgres.new_database())


def test_a_lock_dies_with_its_process(db, url):
    def is_free():
        try:
            with db.lock("crawl"):
                return True
        except Busy:
            return False

    with openers(1, url, "and lock") as (holder,):
        assert not is_free()
        holder.kill()
        wait_for(is_free)


def test_holders_of_a_shared_lock_exclude_only_one_who_does_not_share(postgres):
    with closing(Database(postgres.new_database())) as db:
        with db.lock("crawl", shared=True), db.lock("crawl", shared=True):
            assert db.free_locks(["crawl", "training"]) == ["training"]
            with pytest.raises(Busy), db.lock("crawl"):
                pass
        assert db.free_locks(["crawl"]) == ["crawl"]


def test_a_lost_lock_is_noticed_and_stays_lost(postgres):
    with closing(Database(postgres.new_database())) as db, db.lock("crawl"):
        with db.read() as connection:
            connection.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        for _ in range(2):
            with pytest.raises(NewssiftError, match="Cannot use the database"):
                db.confirm_locks()


def test_the_server_soon_frees_the_locks_of_a_machine_that_vanishes(postgres):
    with closing(Database(postgres.new_database())) as db, db.read() as connection:
        assert connection.exec_driver_sql("SHOW tcp_keepalives_idle").scalar() == "30"


def test_a_reader_keeps_its_snapshot_and_waits_for_no_writer(db):
    with db.read() as early:
        assert list_text_in(early) == ""
        with db.write() as writer:
            writer.execute(update(state).values(list_text="new"))
            with db.read() as meanwhile:
                assert list_text_in(meanwhile) == ""
        assert list_text_in(early) == ""
    with db.read() as late:
        assert list_text_in(late) == "new"


def test_writers_take_turns(db):
    def append(_):
        with db.write() as connection:
            connection.execute(update(state).values(list_text=list_text_in(connection) + "x"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(40)))
    with db.read() as connection:
        assert list_text_in(connection) == "x" * 40


def test_a_failed_write_leaves_nothing(db):
    with pytest.raises(KeyError), db.write() as connection:
        connection.execute(update(state).values(list_text="half"))
        raise KeyError
    with db.read() as connection:
        assert list_text_in(connection) == ""


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://newssift:hunter2@{server}/corpus",
        "postgres://newssift:hunter%40hunter%2F%25@{server}/corpus",
        "postgresql://newssift@{server}/corpus?password=hunter2",
        "postgresql://{server}/corpus?user=newssift&pass%77ord=hunter%262&sslpassword=hunter3",
        "postgresql://{server}/corpus?password=hunter@hunter",
        "postgresql://{server}/corpus?password=hunter&hunter=hunter",
        "postgresql://{server}/corpus?password=hunter&password=hunter2",
        "postgresql://{server}/corpus?sslmode=disable?password=hunter2",
        "postgresql://{server}/corpus&password=hunter2",
        "postgresql://newssift:hunter@hunter@{server}/corpus",
        "postgresql://newssift:hunter@hunter?hunter@{server}/corpus",
        "postgresql://newssift:hunter@hunter/hunter@{server}/corpus",
        "postgresql://newssift%3Ahunter2@{server}/corpus",
        "postgresql:///newssift:hunter2@{server}/corpus",
        "postgresql://newssift:hunter2/corpus",
        "postgresql:/newssift:hunter2@{server}/corpus",
        "mysql://newssift:hunter2@{server}/corpus",
        "sqlite://newssift:hunter2@{server}/corpus",
        "host={server} password=hunter2",
    ],
)
def test_no_message_or_log_shows_a_password(form, postgres, cli, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(URL_VARIABLE, form.format(server=f"127.0.0.1:{postgres.port}"))
    result = cli("status")
    assert result.exit_code == 1 and "database" in result.output
    assert "hunter" not in result.output + caplog.text


@given(st.lists(st.sampled_from(["hunter", *"@:/?#&=%[] ", "%40"]), max_size=6).map("".join))
def test_no_unescaped_password_is_shown(dead_port, password):
    assert "hunter" not in refusal(f"postgresql://me:{password}@127.0.0.1:{dead_port}/news")


def test_a_password_in_the_query_works_and_is_not_shown(postgres):
    url = postgres.new_database().replace(f":{PASSWORD}", "") + f"?password={PASSWORD}"
    with closing(Database(url)) as db, db.lock("crawl"), pytest.raises(Busy) as busy, db.lock("crawl"):
        pass
    assert PASSWORD not in str(busy.value)
