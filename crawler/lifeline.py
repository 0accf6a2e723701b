"""What passes between a worker and the child process that does its job."""

import os
import sys
from threading import Thread

DONE = "The job is done."


def end_with_worker() -> None:
    """The worker holds our standard input open, so it ends when the worker does, however that happens."""

    def watch() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        os._exit(1)  # dying at any point is safe, and another worker may already be on its way

    Thread(target=watch, daemon=True).start()


def report_done() -> None:
    """An exit code cannot say this: Scrapy exits 0 when a signal cuts it short."""
    print(DONE, flush=True)
