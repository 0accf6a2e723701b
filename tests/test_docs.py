"""The manual names everything that users meet, and its links, paths and queries work."""

import re
from dataclasses import fields

import click
import pytest
from support import ROOT

import newssift
from classifier.kinds import KINDS
from corpus.blacklist.parser import ENTRY_KEYS
from corpus.blacklist.settings import ListSettings
from corpus.db.views import rejections, scored_articles
from corpus.rejections import Problem, Rejection
from newssift.cli import main

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def commands(group=main, prefix="newssift"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands.md", [name for name, _ in commands()]),
        ("commands.md", newssift.__all__),
        ("list.md", [*ENTRY_KEYS, *(setting.name for setting in fields(ListSettings))]),
        ("tables.md", [*scored_articles.c.keys(), *rejections.c.keys()]),
        ("crawling.md", [*Rejection, *Problem]),
        ("models.md", KINDS),
    ],
)
def test_everything_is_documented(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[ROOT / "docs" / page]] == []


def test_the_manual_s_commands_use_only_options_that_exist():
    for name, command in commands():
        known = {
            option for parameter in command.params for option in parameter.opts + parameter.secondary_opts
        }
        lines = re.findall(rf"{name}\b([^`#|&\n]*)", "\n".join(PAGES.values()))
        assert {option for line in lines for option in re.findall(r" (--[\w-]+)", line)} <= known | {"--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_and_paths_exist(page):
    links = [page.parent / link for link in re.findall(r"\]\((?!http)([^)#]+)", PAGES[page])]
    paths = re.findall(
        r"\b((?:corpus|classifier|crawler|newssift|tests|benchmarks)/[\w/]*(?:\.py|/))", PAGES[page]
    )
    assert [path for path in links + [ROOT / path for path in paths] if not path.exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"docs/{page.name}" not in PAGES[ROOT / "README.md"]] == [
        "README.md"
    ]


def test_the_manual_s_queries_run(workspace):
    blocks = re.findall(
        r"```sql\n(.*?)```", PAGES[ROOT / "README.md"] + PAGES[ROOT / "docs/tables.md"], re.DOTALL
    )
    queries = [query for block in blocks for query in block.split(";") if query.strip()]
    with workspace.db.read() as connection:
        assert queries and all(connection.exec_driver_sql(query).keys() for query in queries)
