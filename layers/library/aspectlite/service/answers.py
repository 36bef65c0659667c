"""Turns a request into the JSON of its response, within a time and a size."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aspectlite.cloud.guard import NOT_REACHED, TOO_LARGE, Budget, Guard, code_of, model_of
from aspectlite.errors import InputError
from aspectlite.request import Request, sound_id
from aspectlite.results import Notice, Result

if TYPE_CHECKING:
    from aspectlite.analyzer import Analyzer

# Lambda's limit each way. A response keeps some of it free for its status line, headers and model.
MAX_PAYLOAD_BYTES = 6 * 1024 * 1024
MAX_RESULTS_BYTES = MAX_PAYLOAD_BYTES - 32 * 1024

_NO_ROOM = Notice(NOT_REACHED, "The response is full. Send this review again.")


@dataclass(frozen=True)
class Answer:
    body: str
    scored: int
    errors: Counter[str]  # by code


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


def answer(analyzer: "Analyzer", request: Request, budget: Budget) -> Answer:
    """Takes results while they fit in a response, keeping room to tell of those that do not."""
    pieces = [_json(Result(sound_id(review), error=_NO_ROOM)) for review in request.reviews]
    codes: list[str | None] = [_NO_ROOM.code] * len(pieces)
    room = all_room = MAX_RESULTS_BYTES - sum(map(_size, pieces))
    if room < 0:
        raise InputError(
            "request_too_large", "The ids alone would fill the response. Send fewer reviews, or shorter ids."
        )
    results = Guard(analyzer, budget).score_many(request.reviews, request.aspects, language=request.language)
    with closing(results):
        for index, result in enumerate(results):
            piece, reserved = _json(result), _size(pieces[index])
            if _size(piece) - reserved > all_room:
                result = Result(result.id, error=TOO_LARGE)
                piece = _json(result)
            room -= _size(piece) - reserved
            if room < 0:
                break
            pieces[index], codes[index] = piece, code_of(result)
    body = response_json(request, model_of(analyzer), pieces)
    return Answer(body, codes.count(None), Counter(filter(None, codes)))


def response_json(request: Request, model: Mapping[str, str], results: Iterable[str]) -> str:
    head = {} if request.id is None else {"id": request.id}
    opening = json.dumps({**head, "model": model})[:-1]
    return f'{opening}, "results": [{", ".join(results)}]}}'


def _json(result: Result) -> str:
    return json.dumps(result.to_dict(), allow_nan=False)


def _size(piece: str) -> int:
    """Bytes in the response, with a separator. An HTTP body is a JSON string, so it is escaped twice."""
    return len(piece) + piece.count('"') + piece.count("\\") + 2
