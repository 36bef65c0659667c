"""Scores a repeated text once. In an app store's export, most reviews are "Good" or "Nice app"."""

import pickle
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import chain, islice

from aspectlite.request import sound_id
from aspectlite.results import Result

ScoreMany = Callable[[Iterable[object]], Iterator[Result]]

MAX_REMEMBERED_BYTES = 16_000_000
_MAX_WAITING = 2_000  # repeats in line behind a review that is being scored
_ENTRY_BYTES = 200


def once_each(score_many: ScoreMany, reviews: Iterable[object]) -> Iterator[Result]:
    """As `score_many`, which sees only what was not asked lately. A Result passes through."""
    memory, reviews = _Memory(), iter(reviews)
    line: deque[tuple[object, bytes, list[Result]]] = (
        deque()
    )  # each review, its key, and its result once known
    being_scored: dict[bytes, list[Result]] = {}

    def unheard() -> Iterator[object]:
        """Stops early where results are due, since `score_many` gives none while it waits for a review."""
        for review in reviews:
            key = _key(review)
            known = review if isinstance(review, Result) else memory.get(key)
            is_new = known is None and key not in being_scored
            line.append((review, key, [known] if known else being_scored.setdefault(key, [])))
            if is_new:
                yield review
            elif line[0][2] or len(line) > _MAX_WAITING:
                return

    def due() -> Iterator[Result]:
        while line and line[0][2]:
            review, _, [result] = line.popleft()
            yield review if isinstance(review, Result) else replace(result, id=sound_id(review))

    while (first := list(islice(new := unheard(), 1))) or line:
        for result in score_many(chain(first, new)) if first else ():
            key = line[0][1]
            being_scored.pop(key).append(result)
            if not result.error:  # another time, it may be reached
                memory.put(key, result)
            yield from due()
        yield from due()


def _key(review: object) -> bytes:
    if isinstance(review, dict) and sound_id(review) is not None:
        review = {name: value for name, value in review.items() if name != "id"}
    return blake2b(ascii(review).encode(), digest_size=16).digest()


class _Memory:
    """The results that were last asked for. Pickled, they are small, and their size is known."""

    def __init__(self) -> None:
        self._results: OrderedDict[bytes, bytes] = OrderedDict()
        self._size = 0

    def get(self, key: bytes) -> Result | None:
        if key not in self._results:
            return None
        self._results.move_to_end(key)
        result: Result = pickle.loads(self._results[key])
        return result

    def put(self, key: bytes, result: Result) -> None:
        self._results[key] = pickle.dumps(result)
        self._size += len(self._results[key]) + _ENTRY_BYTES
        while self._size > MAX_REMEMBERED_BYTES:
            self._size -= len(self._results.popitem(last=False)[1]) + _ENTRY_BYTES
