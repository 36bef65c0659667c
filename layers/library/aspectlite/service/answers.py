"""Turns a request into the JSON of its response, within a time and a size."""

import json
import logging
import time
import traceback
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.request import Request, parse_review, sound_id
from aspectlite.results import Notice, Result
from aspectlite.text.language import parse_language

if TYPE_CHECKING:
    from aspectlite.analyzer import Analyzer

# Lambda's limit each way. A response keeps some of it free for its status line, headers and model.
MAX_PAYLOAD_BYTES = 6 * 1024 * 1024
MAX_RESULTS_BYTES = MAX_PAYLOAD_BYTES - 32 * 1024
# Checked before a result is written out, since a name given many times repeats all its mentions.
_MAX_SPANS = 200_000
# For the pass of the model that is under way, and for writing the response.
_SPARE_SECONDS = 5

_NO_ROOM = Notice("not_reached", "The response is full. Send this review again.")
_TOO_LARGE = Notice(
    "result_too_large", "The result is too large. Send the review alone, in pieces, or with fewer aspects."
)
_CRASHED = Notice("internal_error", "Scoring this review failed. The service's log has the details.")

_log = logging.getLogger(__name__)


class Context(Protocol):
    """What is needed of Lambda's context."""

    def get_remaining_time_in_millis(self) -> int: ...


@dataclass(frozen=True)
class Answer:
    body: str
    scored: int
    errors: Counter[str]  # by code
    ran_out_of_time: bool


def deadline_of(context: Context | None, longest_wait: float = float("inf")) -> float | None:
    """When to stop scoring, so that an answer still gets out before the function or its caller gives up."""
    if context is None:
        return None
    seconds = min(context.get_remaining_time_in_millis() / 1000, longest_wait)
    return time.monotonic() + max(seconds - _SPARE_SECONDS, seconds / 2)


def parse_json(content: str | bytes) -> object:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        reason = f"{error.msg}, at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        reason = "it is not UTF-8"
    except (ValueError, RecursionError):
        reason = "it nests too deeply, or holds a number of thousands of digits"
    raise InputError("invalid_json", f"The body is not valid JSON: {reason}.")


def answer(analyzer: "Analyzer", request: Request, deadline: float | None) -> Answer:
    analyzer.check(request.aspects)
    reviews = [prepared(review, request.aspects, request.language) for review in request.reviews]
    with closing(score_each(analyzer, reviews, deadline)) as results:
        return collect(analyzer, request, results, MAX_RESULTS_BYTES)


def prepared(review: object, aspects: tuple[Aspect, ...], language: str | None) -> object:
    """The review with its request's settings, so that it can be scored among those of other requests."""
    try:
        return parse_review(review, aspects, parse_language(language))
    except InputError:
        return review  # it will be rejected for the same reason when its turn comes


def score_each(
    analyzer: "Analyzer", reviews: Sequence[object], deadline: float | None
) -> Generator[Result, None, None]:
    """`score_many`, where even a review that crashes the scorer costs the others nothing."""
    done, suspect = 0, False
    while done < len(reviews):
        try:
            some = reviews[done : done + 1] if suspect else reviews[done:]
            for result in analyzer.score_many(some, deadline=deadline):
                done += 1
                yield result
            suspect = False
        except Exception as error:
            if suspect:
                _log.error("A review crashed the scorer", extra=describe_crash(error))
                yield Result(sound_id(reviews[done]), error=_CRASHED)
                done += 1
            suspect = not suspect


def collect(analyzer: "Analyzer", request: Request, results: Iterable[Result], limit: int) -> Answer:
    """Takes results while they fit in `limit` bytes, keeping room to tell of those that do not."""
    pieces = [result_json(Result(sound_id(review), error=_NO_ROOM)) for review in request.reviews]
    codes: list[str | None] = [_NO_ROOM.code] * len(pieces)
    room = all_room = limit - sum(map(_size, pieces))
    if room < 0:
        raise InputError(
            "request_too_large", "The ids alone would fill the response. Send fewer reviews, or shorter ids."
        )
    ran_out_of_time = False
    for index, result in enumerate(map(bounded, results)):
        ran_out_of_time |= is_not_reached(result)
        piece, reserved = result_json(result), _size(pieces[index])
        if _size(piece) - reserved > all_room:
            result = Result(result.id, error=_TOO_LARGE)
            piece = result_json(result)
        room -= _size(piece) - reserved
        if room < 0:
            break
        pieces[index], codes[index] = piece, result.error.code if result.error else None
    head = {} if request.id is None else {"id": request.id}
    opening = json.dumps({**head, "model": model_of(analyzer)})[:-1]
    body = f'{opening}, "results": [{", ".join(pieces)}]}}'
    return Answer(body, codes.count(None), Counter(filter(None, codes)), ran_out_of_time)


def is_not_reached(result: Result) -> bool:
    return result.error is not None and result.error.code == "not_reached"


def bounded(result: Result) -> Result:
    spans = sum(len(verdict.mentions) + len(verdict.evidence) for verdict in result.aspects)
    return result if spans <= _MAX_SPANS else Result(result.id, error=_TOO_LARGE)


def result_json(result: Result) -> str:
    return json.dumps(result.to_dict(), allow_nan=False)


def model_of(analyzer: "Analyzer") -> dict[str, str]:
    return {"name": analyzer.model.name, "version": analyzer.model.version}


def describe_crash(error: BaseException) -> dict[str, object]:
    """An exception's type and place, for the log. Its message may quote a review, unless it is boto3's."""
    is_from_aws = type(error).__module__.startswith("boto")
    return {
        "crash": f"{type(error).__name__}: {error}" if is_from_aws else type(error).__name__,
        "frames": [f"{at.filename}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)],
    }


def _size(piece: str) -> int:
    """Bytes in the response, with a separator. An HTTP body is a JSON string, so it is escaped twice."""
    return len(piece) + piece.count('"') + piece.count("\\") + 2
