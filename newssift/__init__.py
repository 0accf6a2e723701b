"""Crawl news sites, and score each article by whose writing it resembles.

Each function takes `workspace`: a folder or a `Workspace`; by default, the current folder.
"""

lazy from classifier.estimator import StyleClassifier
lazy from corpus.errors import NewssiftError
lazy from corpus.workspace import Workspace
lazy from newssift.api.blacklist import add_sites, import_sites, probe_list, read_list, remove_sites
lazy from newssift.api.check import check
lazy from newssift.api.data import copy, export, forget, import_files, release
lazy from newssift.api.digest import digest
lazy from newssift.api.list_record import export_sites, site_history
lazy from newssift.api.models import evaluate, models, release_pin, rescore, train, use_model
lazy from newssift.api.search import review, search
lazy from newssift.api.suggest import suggest_sites
lazy from newssift.api.trends import copying, rising_terms, story, trends
lazy from newssift.api.vet import vet
lazy from newssift.api.workspace import init, status

__all__ = [
    "NewssiftError",
    "StyleClassifier",
    "Workspace",
    "add_sites",
    "check",
    "copy",
    "copying",
    "digest",
    "evaluate",
    "export",
    "export_sites",
    "forget",
    "import_files",
    "import_sites",
    "init",
    "models",
    "probe_list",
    "read_list",
    "release",
    "release_pin",
    "remove_sites",
    "rescore",
    "review",
    "rising_terms",
    "search",
    "site_history",
    "status",
    "story",
    "suggest_sites",
    "train",
    "trends",
    "use_model",
    "vet",
]
