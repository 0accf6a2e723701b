"""Work that a page starts and does not wait for."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread


def in_background[T](work: Callable[[], T]) -> Future[T]:
    """Not in an executor, whose threads would hold up Ctrl+C."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # the page that asks for the result raises it again
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
