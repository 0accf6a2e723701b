"""Fixtures. Every test runs in a folder of its own, and can reach no server but its own."""

import os

import pytest
from click.testing import CliRunner
from hypothesis import settings
from support import TRAINING_LIST, add_training_articles
from throwaway_postgres import Postgres

from corpus.db.connection import URL_VARIABLE
from corpus.workspace import Workspace
from newssift.cli import main
from newssift.demo.site_server import SiteServer
from newssift.web.app import create_app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


MARKS_BY_FIXTURE = {"web": "crawl", "serve": "crawl", "postgres": "postgres", "browser": "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARKS_BY_FIXTURE.keys() & set(item.fixturenames):
            item.add_marker(MARKS_BY_FIXTURE[fixture])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with the files of an empty workspace."""
    monkeypatch.delenv(URL_VARIABLE, raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = no_delay\n")
    (tmp_path / "no_delay.py").write_text("from crawler.settings import *\nDOWNLOAD_DELAY = 0\n")
    (tmp_path / "blacklist.yaml").write_text("")
    return tmp_path


@pytest.fixture
def web(monkeypatch):
    """A site server that is also the proxy of every crawl that the test starts."""
    with SiteServer() as server:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("http_proxy", server.origin)
        monkeypatch.setenv("https_proxy", server.origin)
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def each_database(request, folder, monkeypatch):
    """Runs a test once on each database. Name it before `workspace`, or in `usefixtures`."""
    if request.param == "postgresql":
        monkeypatch.setenv(URL_VARIABLE, request.getfixturevalue("postgres").new_database())


@pytest.fixture
def workspace(folder):
    opened = Workspace(folder)
    yield opened
    opened.db.close()


@pytest.fixture
def trained(workspace):
    """A workspace with made-up articles from fake0..3.test and paper0..3.test, and a model."""
    from classifier.versions.retrain import retrain

    workspace.list_path.write_text(TRAINING_LIST)
    workspace.refresh()
    add_training_articles(workspace)
    retrain(workspace)
    return workspace


@pytest.fixture
def cli():
    """Runs a `newssift` command in this process. An exception that would be a traceback fails the test."""
    return lambda *args, stdin=None: CliRunner().invoke(
        main, list(map(str, args)), stdin, catch_exceptions=False
    )


@pytest.fixture
def client(workspace):
    return create_app(workspace).test_client()
