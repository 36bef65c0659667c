"""Direct calls: the event is the request."""

import json
from typing import Any

from aspectlite.cloud.guard import CRASHED, Budget, Context
from aspectlite.errors import AspectliteError
from aspectlite.request import parse_request
from aspectlite.service.answers import answer
from handler import model, telemetry


def handle(event: object, context: Context) -> dict[str, Any]:
    budget, request = Budget.of(context), parse_request(event)
    answered = answer(model.analyzer(), request, budget)
    if answered.errors[CRASHED.code] and not answered.scored:  # failing the call costs nobody an answer
        raise AspectliteError(CRASHED.code, CRASHED.message)
    telemetry.count_answer(answered)
    response: dict[str, Any] = json.loads(answered.body)
    return response
