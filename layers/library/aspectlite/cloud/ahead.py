"""Overlaps calls that mostly wait."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def map_ahead(call: Callable[[_In], _Out], items: Iterable[_In], at_once: int) -> Iterator[_Out]:
    """`map` in threads. An executor's own would take in all the items first, and so fill the memory."""
    with ThreadPoolExecutor(at_once) as pool:
        pending: deque[Future[_Out]] = deque()
        for item in items:
            pending.append(pool.submit(call, item))
            if len(pending) >= at_once:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
