"""The command line. Commands import what they need when they run, so that `--help` is instant."""

from newssift.cli import blacklist, check, cluster, data, digest, models, search, trends, vet, workspace  # noqa: F401
from newssift.cli.group import main as main
