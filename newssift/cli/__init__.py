"""The command line. Commands import what they need when they run, so that `--help` is instant."""

from newssift.cli import blacklist, checking, cluster, data, learning, query, running, serving
from newssift.cli.group import main

__all__ = ["blacklist", "checking", "cluster", "data", "learning", "main", "query", "running", "serving"]
