"""The command that serves the web page."""

import click

from newssift.cli.group import main
from newssift.cli.output import say


@main.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port."
)
@click.option("--no-browser", is_flag=True, help="Do not open the page in a browser.")
def serve(port: int, no_browser: bool) -> None:
    """Browse, check and review articles in a web page.

    The page has no accounts, so it listens on this machine only. To share it, put it behind a proxy
    that has them.
    """
    from corpus.workspace import Workspace
    from newssift.web.server import run

    run(Workspace(), port, announce=say, browse=not no_browser)
