from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import select
from support import add, made_up, rows
from throwaway_postgres import PASSWORD

import newssift
from corpus.db.connection import URL_VARIABLE, Database
from corpus.db.schema import metadata
from corpus.errors import NewssiftError
from corpus.workspace import Workspace


def contents(location):
    with closing(Database(location)) as db, db.read() as connection:
        return {name: sorted(map(repr, connection.execute(select(t)))) for name, t in metadata.tables.items()}


def test_a_corpus_goes_to_postgresql_and_back_whole(trained, postgres, cli, folder, monkeypatch):
    (article,) = made_up("a.test")
    for word in ("first", "zymurgist"):
        edited = replace(article, text=f"{article.text} {word}", linked_hosts=("b.test",))
        add(trained, [edited], requested_url=article.url)
    add(trained, made_up("gone.test"))
    (gone,) = rows(trained, site="gone.test")
    newssift.forget(site="gone.test", workspace=trained)
    url = postgres.new_database()
    said = cli("copy", url).output + cli("copy", "back.db", "--from", url).output
    assert said.count("Copied 241 articles") == 2 and PASSWORD not in said
    assert contents(folder / "back.db") == contents(url) == contents(folder / "corpus.db")
    for location in (url, "sqlite:///back.db"):
        monkeypatch.setenv(URL_VARIABLE, location)
        with closing((moved := Workspace()).db):
            assert [row["url"] for row in rows(moved, words="zymurgist")] == [article.url]
            add(moved, made_up("next.test"))
            (new,) = rows(moved, site="next.test")
            assert new["id"] > gone["id"] and new["story_id"] > gone["story_id"]


def test_only_an_empty_database_is_written_to(workspace, cli, folder):
    add(workspace, made_up("a.test"))
    assert newssift.copy("other.db")["articles"] == 1
    assert "already holds a corpus" in cli("copy", "other.db").output
    assert "is the source too" in cli("copy", "corpus.db").output
    assert "There is no corpus" in cli("copy", "new.db", "--from", "absent.db").output
    assert not (folder / "absent.db").exists()


def test_a_copy_that_differs_is_not_kept(workspace, folder):
    add(workspace, made_up("a.test"))
    with closing(Database(folder / "faulty.db")) as faulty, faulty.write() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER fault AFTER INSERT ON articles BEGIN UPDATE articles SET language = 'xx'; END"
        )
    before = contents(folder / "faulty.db")
    with pytest.raises(NewssiftError, match="table articles differs"):
        newssift.copy("faulty.db", workspace=workspace)
    assert contents(folder / "faulty.db") == before


def test_no_message_shows_a_password(postgres, cli, folder):
    url = postgres.new_database()
    for target in (url + "absent", url.replace("://", ":/"), url.replace(PASSWORD, PASSWORD + "x")):
        result = cli("copy", target)
        assert result.exit_code == 1 and PASSWORD not in result.output
    assert not list(folder.glob("postgres*"))
