"""Crawl news sites, and score each article by whose writing it resembles.

Each function takes `workspace`: a folder or a `Workspace`; by default, the current folder.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corpus.errors import NewssiftError as NewssiftError
    from corpus.workspace import Workspace as Workspace
    from newssift.api.blacklist import add_sites as add_sites
    from newssift.api.blacklist import import_sites as import_sites
    from newssift.api.blacklist import probe_list as probe_list
    from newssift.api.blacklist import read_list as read_list
    from newssift.api.blacklist import remove_sites as remove_sites
    from newssift.api.check import check as check
    from newssift.api.data import import_files as import_files
    from newssift.api.digest import digest as digest
    from newssift.api.export import copy as copy
    from newssift.api.export import export as export
    from newssift.api.export import release as release
    from newssift.api.forget import forget as forget
    from newssift.api.models import evaluate as evaluate
    from newssift.api.models import models as models
    from newssift.api.models import release_pin as release_pin
    from newssift.api.models import rescore as rescore
    from newssift.api.models import train as train
    from newssift.api.models import use_model as use_model
    from newssift.api.search import review as review
    from newssift.api.search import search as search
    from newssift.api.suggest import suggest_sites as suggest_sites
    from newssift.api.workspace import init as init
    from newssift.api.workspace import status as status

# Imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "NewssiftError": "corpus.errors",
    "Workspace": "corpus.workspace",
    "add_sites": "newssift.api.blacklist",
    "import_sites": "newssift.api.blacklist",
    "probe_list": "newssift.api.blacklist",
    "read_list": "newssift.api.blacklist",
    "remove_sites": "newssift.api.blacklist",
    "suggest_sites": "newssift.api.suggest",
    "check": "newssift.api.check",
    "digest": "newssift.api.digest",
    "copy": "newssift.api.export",
    "export": "newssift.api.export",
    "release": "newssift.api.export",
    "forget": "newssift.api.forget",
    "review": "newssift.api.search",
    "search": "newssift.api.search",
    "import_files": "newssift.api.data",
    "evaluate": "newssift.api.models",
    "models": "newssift.api.models",
    "release_pin": "newssift.api.models",
    "rescore": "newssift.api.models",
    "train": "newssift.api.models",
    "use_model": "newssift.api.models",
    "init": "newssift.api.workspace",
    "status": "newssift.api.workspace",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'newssift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
