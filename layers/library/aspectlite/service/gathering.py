"""Gathers the review queue's results into one file."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from aspectlite.cloud.ahead import map_ahead
from aspectlite.cloud.bucket import Bucket
from aspectlite.errors import InputError
from aspectlite.files.layouts import Layout
from aspectlite.files.nesting import flattened
from aspectlite.files.records import ScoredRow, free_names, result_from_dict
from aspectlite.files.reviews import Columns
from aspectlite.files.writing import check_output, write_results
from aspectlite.request import Part, parse_review
from aspectlite.runs.tally import Tally
from aspectlite.service.queued import RESULTS

_READS_AT_ONCE = 16


def gather(
    bucket: Bucket,
    output: Path,
    since: date | None = None,
    until: date | None = None,
    layout: Layout | None = None,
) -> Tally:
    """Those stored on these days, by UTC, oldest first."""
    check_output(output)
    stored = sorted((written, name) for name, written in bucket.files(RESULTS) if name.endswith(".json"))
    names = [name for written, name in stored if (since or date.min) <= written.date() <= (until or date.max)]
    if not names:
        raise InputError("no_results", f"The bucket {bucket.name} has no queue results from that period.")
    tally = Tally()
    write_results(output, tally.of_reviews(_rows(bucket, names)), Columns(("id", "text")), layout=layout)
    return tally


def _rows(bucket: Bucket, names: list[str]) -> Iterator[ScoredRow]:
    contents = map_ahead(lambda name: bucket.read(RESULTS + name), names, _READS_AT_ONCE)
    lines = (
        (name, line)
        for name, content in zip(names, contents, strict=True)
        if content  # a reader may delete what it has read
        for line in json.loads(content)["results"]
    )
    for number, (name, line) in enumerate(lines, start=1):
        result, review = result_from_dict(line), line.get("review", {})  # the first release kept none
        own = flattened({key: value for key, value in review.items() if key not in ("text", "aspects")})
        text, parts = review.get("text", ""), tuple[Part, ...]()
        if isinstance(text, list) and not result.error:
            parsed = parse_review({"text": text})
            text, parts = parsed.text, parsed.parts
        values = {free: own[key] for key, free in free_names(own, ["result_file"]).items()}
        values |= {"id": result.id, "text": text, "result_file": name}
        yield ScoredRow(number, str(text), values, result, parts).in_one_text()._replace(parts=())
