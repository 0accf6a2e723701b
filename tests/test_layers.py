"""Imports run one way, and each large library has one package that uses it."""

import ast
import inspect
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from support import ROOT

import newssift

LAYERS = ["corpus", "classifier", "crawler", "newssift"]
OWNERS = {
    **dict.fromkeys(["sqlalchemy", "alembic", "sqlite3"], "corpus"),
    **dict.fromkeys(["sklearn", "nltk", "torch", "transformers"], "classifier"),
    **dict.fromkeys(["scrapy", "trafilatura"], "crawler"),
    **dict.fromkeys(["click", "flask", "procrastinate"], "newssift"),
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_nothing_above_it_and_no_other_s_library(layer):
    forbidden = {*LAYERS[LAYERS.index(layer) + 1 :], *(name for name in OWNERS if OWNERS[name] != layer)}
    files = (ROOT / layer).rglob("*.py")
    assert [(path.name, name) for path in files for name in imported_by(path) if name in forbidden] == []


def test_every_public_name_is_exported_and_its_annotations_resolve():
    imports = ast.walk(ast.parse((ROOT / "newssift/__init__.py").read_text()))
    assert {node.name for node in imports if isinstance(node, ast.alias)} == set(newssift.__all__)
    functions = filter(inspect.isfunction, (getattr(newssift, name) for name in newssift.__all__))
    assert all("return" in inspect.get_annotations(function) for function in functions)


def test_every_library_that_is_imported_is_declared():
    def normal(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra
    ]
    declared = set(map(normal, project["dependencies"] + extras))
    imported = {
        name for layer in LAYERS for path in (ROOT / layer).rglob("*.py") for name in imported_by(path)
    }
    providers = packages_distributions()
    libraries = imported - {*LAYERS, *sys.stdlib_module_names}
    assert [name for name in libraries if declared.isdisjoint(map(normal, providers.get(name, [name])))] == []


@pytest.mark.parametrize(
    ("module", "spared"),
    [
        ("newssift.cli", {"sqlalchemy", "numpy", "scrapy", "flask"}),
        ("crawler.spiders.news", {"sklearn", "nltk", "pandas", "trafilatura", "alembic", "numpy"}),
        (
            "crawler.pool.tasks, classifier.scoring.scorer",
            {"sklearn", "nltk", "pandas", "sqlalchemy", "scrapy"},
        ),
    ],
)
def test_start_up_is_spared_the_libraries_that_it_does_not_need(module, spared):
    code = f"import sys, {module}; print(*sys.modules)"
    assert not spared & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_benchmarks_import_only_what_exists():
    names = ", ".join(path.stem for path in (ROOT / "benchmarks").glob("*.py"))
    subprocess.run([sys.executable, "-c", f"import {names}"], cwd=ROOT / "benchmarks", check=True)
