"""How long work reports its progress, and the bar that shows it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich import progress
lazy from rich.console import Console

Progress = Callable[[int, int | None], None]  # called with how much is done, and the total if it is known


@contextmanager
def progress_bar(title: str, note: Callable[[], str] = str) -> Iterator[Progress]:
    """A bar on standard error, with a `note` that is renewed at each step. Silent off a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=None, note="")
        yield lambda done, total: bar.update(task, completed=done, total=total, note=note())


def no_progress(done: int, total: int | None) -> None:
    """Takes reports of progress that nobody asked for."""
