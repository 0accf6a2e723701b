"""A corpus in each released format opens whole, in both databases.

`released/format-1.db.xz` is a crawl of made-up sites by version 0.1.0, with a review and a refused model.
"""

import lzma
import os
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import BigInteger, Integer, MetaData, create_engine, func, insert, make_url, select
from support import add, rows

import newssift
from corpus.db import migrations
from corpus.db.connection import URL_VARIABLE
from corpus.models.versions import list_versions
from corpus.records import Article

WORKED_OUT = {"decision", "story_id"}


def load_into_postgres(source, url):
    engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
    with engine.begin() as target:
        target.exec_driver_sql("SET TIME ZONE 'UTC'")
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "0001")
        target.exec_driver_sql("DELETE FROM state")
        (released := MetaData()).reflect(
            source, only=lambda name, _: not name.startswith(("text_", "alembic"))
        )
        for table in released.sorted_tables:
            for column in table.c:  # SQLite's INTEGER has 64 bits
                column.type = BigInteger() if isinstance(column.type, Integer) else column.type
            if found := source.execute(select(table)).mappings().all():
                target.execute(insert(table), found)
                if "id" in table.c:
                    last = max(row["id"] for row in found)
                    target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
    engine.dispose()


@pytest.fixture
def before(each_database, folder):
    """Puts the released corpus in place, and gives its rows of `scored_articles`."""
    packed = Path(__file__).with_name("released") / "format-1.db.xz"
    (folder / "corpus.db").write_bytes(lzma.decompress(packed.read_bytes()))
    engine = create_engine(f"sqlite:///{folder}/corpus.db")
    with engine.connect() as source:
        (folder / "blacklist.yaml").write_text(source.exec_driver_sql("SELECT list_text FROM state").scalar())
        found = source.exec_driver_sql("SELECT * FROM scored_articles ORDER BY id").mappings().all()
        if url := os.environ.get(URL_VARIABLE):
            load_into_postgres(source, url)
    engine.dispose()
    return found


def test_articles_and_their_scores_are_unchanged(before, workspace):
    def spelled(value):
        return f"{value:%Y-%m-%d %H:%M:%S}" if hasattr(value, "year") else value

    kept = before[0].keys() - WORKED_OUT
    assert len(before) == 123
    assert [{name: spelled(row[name]) for name in kept} for row in rows(workspace)] == [
        {name: row[name] for name in kept} for row in before
    ]


def test_its_model_scores_as_it_did_and_a_refusal_is_kept(before, workspace):
    refused, active = list_versions(workspace.db)
    assert "pinned" in refused.refusal and refused.refusal not in refused.figures["notes"]
    assert active.active and not active.refusal
    newssift.rescore()
    scores = [row["fake_probability"] for row in rows(workspace)]
    assert scores == pytest.approx([row["fake_probability"] for row in before], abs=1e-4)
    assert newssift.train().model_id == 3


def test_sites_and_copies_weigh_in_at_once(before, workspace):
    mirrored, calm = rows(workspace, site="mirror.test"), rows(workspace, site="calm.test")
    assert {row["decided_by"][:17] for row in mirrored} == {"The same story is", "A person reviewed"}
    assert any("of this site's" in row["decided_by"] for row in calm)
    copy = Article("", mirrored[0]["text"][:400], site="excerpt.test")
    add(workspace, [copy])
    assert rows(workspace, site="excerpt.test")[0]["story_id"] == mirrored[0]["story_id"]
