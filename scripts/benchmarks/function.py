"""Measures the built function's cold start and memory, on Python 3.12 with only its layers, against moto."""

import csv
import json
import statistics
import subprocess
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aspectlite.aspects import MAX_ASPECTS
from aspectlite.request import MAX_TEXT_CHARACTERS
from aspectlite.service.answers import MAX_PAYLOAD_BYTES
from scripts.benchmarks.processes import TELL_PEAK, Cost
from scripts.support.local import local_aws, on_moto, runtime_python

_TURNS = 9
_BARE = """
import aws_lambda_powertools, boto3, numpy, onnxruntime, tokenizers
from aws_lambda_powertools import Logger, Metrics
boto3.client("s3")
"""
_FUNCTION = """
import json, time, types
from handler.app import handle
ends = time.monotonic() + 150  # enough for the longest review with the most aspects
context = types.SimpleNamespace(
    aws_request_id="benchmark", get_remaining_time_in_millis=lambda: (ends - time.monotonic()) * 1000
)
response = handle(json.load(sys.stdin), context)
assert response.get("jobs") or "aspects" in response["results"][0]
"""
# The clock stops at the answer: a function's process does not exit between calls.
_STOP = "\nimport os, atexit; atexit._run_exitfuncs(); sys.stdout.flush(); os._exit(0)"


class Measured(NamedTuple):
    seconds: float
    bare_seconds: float
    largest_request_megabytes: float
    small_split_megabytes: float
    large_split_megabytes: float


def measure(texts: Sequence[str], aspects: Sequence[str]) -> Measured:
    typical = {"text": sorted(texts, key=len)[len(texts) // 2], "aspects": aspects}
    with local_aws() as variables:
        turns = [
            [_run(code, typical, variables).seconds for code in (_FUNCTION, _BARE)] for _ in range(_TURNS)
        ]
        peak = max(_run(_FUNCTION, request, variables).megabytes for request in _largest_requests(texts))
        splitting = [_split(texts, rows, variables).megabytes for rows in (100_000, 1_000_000)]
    function, bare = map(statistics.median, zip(*turns, strict=True))
    return Measured(function, bare, peak, *splitting)


def _split(texts: Sequence[str], rows: int, variables: dict[str, str]) -> Cost:
    key = f"incoming/{rows}.csv"
    with TemporaryDirectory() as folder:
        Path(folder, key).parent.mkdir()
        Path(folder, "incoming/settings.json").write_text('{"aspects": ["price"]}')
        with Path(folder, key).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(islice(cycle(texts), rows))])
        on_moto(variables, "upload", Path(folder))
    upload = {"bucket": {"name": variables["ASPECTLITE_BUCKET"]}, "object": {"key": key}}
    event = {"source": "aws.s3", "detail-type": "Object Created", "detail": upload}
    return _run(_FUNCTION, event, variables)


def _largest_requests(texts: Sequence[str]) -> list[object]:
    """Each fills the payload and names the most aspects: with the longest reviews, and with the most."""
    words = dict.fromkeys(word for text in texts for word in text.lower().split() if word.isalpha())
    names = [word for word in words if len(word) > 4][:MAX_ASPECTS]
    longest = " ".join(islice(cycle(texts), 5_000))[:MAX_TEXT_CHARACTERS]
    return [
        {"aspects": names, "reviews": [longest] * (MAX_PAYLOAD_BYTES // len(json.dumps(longest)))},
        {"aspects": names, "reviews": [text[:600] for text in islice(cycle(texts), 10_000)]},
    ]


def _run(code: str, event: object, variables: dict[str, str]) -> Cost:
    with TemporaryDirectory() as empty:  # so that the model is fetched every time
        started = time.perf_counter()
        done = subprocess.run(
            [runtime_python(), "-c", TELL_PEAK + code + _STOP],
            input=json.dumps(event).encode(),
            env=variables | {"TMPDIR": empty},
            cwd=empty,
            stdout=subprocess.PIPE,
            check=True,
        )
        return Cost.of(started, done.stdout)
