"""Turns any number of reviews into requests, and sends again those that a call did not answer."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from aspectlite.aspects import Aspect
from aspectlite.client.api import Api, backing_off
from aspectlite.cloud.guard import CRASHED, NOT_REACHED, code_of
from aspectlite.errors import InputError
from aspectlite.files.records import result_from_dict
from aspectlite.request import parse_review, sound_id
from aspectlite.results import Notice, Result

# A few seconds of the function's time. With the largest review on top, a request stays under 6 MB.
_BATCH_REVIEWS = 100
_BATCH_BYTES = 200_000
_TRIES = 4  # calls in a row that answer no review
_LATE = Notice(NOT_REACHED, "Time ran out before this review was scored. Send it again.")


class Item(NamedTuple):
    result: Result  # what it gets unless the service answers
    body: str = ""  # empty if the review is faulty


def batches(reviews: Iterable[object], aspects: tuple[Aspect, ...]) -> Iterator[list[Item]]:
    batch, size = list[Item](), 0
    for review in reviews:
        batch.append(item := _item(review, aspects))
        size += len(item.body)
        if len(batch) == _BATCH_REVIEWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def score_batch(
    api: Api, settings: Mapping[str, object], deadline: float | None, batch: list[Item]
) -> list[Result]:
    results, left = [item.result for item in batch], [at for at, item in enumerate(batch) if item.body]
    tries = backing_off(_TRIES)
    while left and next(tries, None) is not None and (deadline is None or time.monotonic() < deadline):
        body = f'{json.dumps(settings)[:-1]}, "reviews": [{", ".join(batch[at].body for at in left)}]}}'
        for at, fields in zip(left, api.post("/score", body.encode())["results"], strict=True):
            results[at] = replace(result_from_dict(fields), id=results[at].id)
        asked, left = left, [at for at in left if code_of(results[at]) in (NOT_REACHED, CRASHED.code)]
        if len(left) < len(asked):
            tries = backing_off(_TRIES)
    return results


def _item(review: object, aspects: tuple[Aspect, ...]) -> Item:
    """Only the text and its own aspects are sent. Its other fields may be private, and need not be JSON."""
    try:
        parsed = parse_review(review, aspects)
    except InputError as error:
        return Item(Result(sound_id(review), error=Notice(error.code, error.message)))
    sent: dict[str, object] = {"text": [part._asdict() for part in parsed.parts] or parsed.text}
    if parsed.aspects != aspects:
        sent["aspects"] = [aspect.to_json() for aspect in parsed.aspects]
    return Item(Result(parsed.id, error=_LATE), json.dumps(sent))
