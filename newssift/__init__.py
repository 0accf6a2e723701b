"""Crawl news sites, and score each article by whose writing it resembles.

Each function takes `workspace`: a folder or a `Workspace`; by default, the current folder.
"""

from importlib import import_module
from typing import Any

# Imported on first use, so that a command loads only the libraries that it needs.
_EXPORTS = {
    "classifier.estimator": "StyleClassifier",
    "corpus.errors": "NewssiftError",
    "corpus.workspace": "Workspace",
    "newssift.api.blacklist": "add_sites import_sites probe_list read_list remove_sites",
    "newssift.api.check": "check",
    "newssift.api.data": "copy export forget import_files release",
    "newssift.api.digest": "digest",
    "newssift.api.list_record": "export_sites site_history",
    "newssift.api.models": "evaluate models release_pin rescore train use_model",
    "newssift.api.search": "review search",
    "newssift.api.suggest": "suggest_sites",
    "newssift.api.trends": "copying rising_terms story trends",
    "newssift.api.vet": "vet",
    "newssift.api.workspace": "init status",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'newssift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
