"""Crawl news sites, and score each article by whose writing it resembles.

Each function takes `workspace`: a folder or a `Workspace`; by default, the current folder.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corpus.errors import NewssiftError as NewssiftError
    from corpus.workspace import Workspace as Workspace
    from newssift.checking import check as check
    from newssift.digests import digest as digest
    from newssift.exporting import copy as copy
    from newssift.exporting import export as export
    from newssift.exporting import release as release
    from newssift.forgetting import forget as forget
    from newssift.importing import import_files as import_files
    from newssift.learning import evaluate as evaluate
    from newssift.learning import models as models
    from newssift.learning import release_pin as release_pin
    from newssift.learning import rescore as rescore
    from newssift.learning import train as train
    from newssift.learning import use_model as use_model
    from newssift.lists import add_sites as add_sites
    from newssift.lists import import_sites as import_sites
    from newssift.lists import probe_list as probe_list
    from newssift.lists import read_list as read_list
    from newssift.lists import remove_sites as remove_sites
    from newssift.querying import review as review
    from newssift.querying import search as search
    from newssift.suggestions import suggest_sites as suggest_sites
    from newssift.workspaces import init as init
    from newssift.workspaces import status as status

# Imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "NewssiftError": "corpus.errors",
    "Workspace": "corpus.workspace",
    "add_sites": "newssift.lists",
    "import_sites": "newssift.lists",
    "probe_list": "newssift.lists",
    "read_list": "newssift.lists",
    "remove_sites": "newssift.lists",
    "suggest_sites": "newssift.suggestions",
    "check": "newssift.checking",
    "digest": "newssift.digests",
    "copy": "newssift.exporting",
    "export": "newssift.exporting",
    "release": "newssift.exporting",
    "forget": "newssift.forgetting",
    "review": "newssift.querying",
    "search": "newssift.querying",
    "import_files": "newssift.importing",
    "evaluate": "newssift.learning",
    "models": "newssift.learning",
    "release_pin": "newssift.learning",
    "rescore": "newssift.learning",
    "train": "newssift.learning",
    "use_model": "newssift.learning",
    "init": "newssift.workspaces",
    "status": "newssift.workspaces",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'newssift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
