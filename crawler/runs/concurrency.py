"""Works through a list with several coroutines."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable


async def for_each[T](items: Iterable[T], do: Callable[[T], Awaitable[object]], at_once: int) -> None:
    """An item is taken only when its turn has come. The first fault cancels the rest, and is raised."""
    waiting = iter(items)

    async def do_each() -> None:
        for item in waiting:
            await do(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(do_each())
    except ExceptionGroup as faults:
        raise first_fault(faults) from None


def first_fault(fault: Exception) -> Exception:
    return first_fault(fault.exceptions[0]) if isinstance(fault, ExceptionGroup) else fault
