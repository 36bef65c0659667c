"""Gives a job's results as `score` would have."""

import heapq
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from aspectlite.cloud.ahead import map_ahead
from aspectlite.errors import InputError
from aspectlite.files.columns import SOURCE
from aspectlite.files.layouts import Layout, layout_for
from aspectlite.files.records import ScoredRow, from_line, result_from_dict, under_own_names
from aspectlite.files.stamps import Stamp
from aspectlite.files.writing import check_output, write_results
from aspectlite.jobs.control import progress
from aspectlite.jobs.job import REJECTED, RESULTS, Job, Status, expired
from aspectlite.jobs.parts import CALLS_AT_ONCE, read_part
from aspectlite.runs.tally import Tally

Rows = Iterator[ScoredRow]


class Results:
    def __init__(self, job: Job) -> None:
        now = progress(job)
        if not now.status.ended or now.status.scored is None:
            fix = "" if now.status.ended else " Add --wait."
            raise InputError("no_results", f"There are no results to fetch. {now}{fix}")
        self._job, self.status, self.tally = job, now.status, Tally()
        self.columns = self.status.input_columns
        # Results of several models get none, so that adding to them scores them all again.
        self.stamp = Stamp.from_json(self.status.stamps[0]) if len(self.status.stamps) == 1 else None

    def __iter__(self) -> Rows:
        """The results and the rejections together, in the input's order."""
        has_parts = self._job.bucket.version(self._job.part_key(0))
        return self.tally.of_reviews(self._from_parts() if has_parts else self._from_lines())

    def write(
        self, output: Path, layout: Layout | None = None, track: Callable[[Rows], Iterable[ScoredRow]] = iter
    ) -> None:
        inputs = local_inputs(self._job, self.status, output)
        check_output(output, inputs)
        layout = layout_for(self.status.aspects, layout)
        write_results(output, track(iter(self)), self.columns, layout=layout, stamp=self.stamp, like=inputs)

    def _from_parts(self) -> Rows:
        """The parts have the cells as they were read, where JSON has made text of dates."""
        files = [self._lines(RESULTS), self._lines(REJECTED)]
        heads = [next(file, {}) for file in files]
        parts = map_ahead(partial(read_part, self._job), range(self.status.parts or 0), CALLS_AT_ONCE)
        for row in chain.from_iterable(parts):
            holders = [at for at, line in enumerate(heads) if line.get("row") == row.number]
            # Each file of several counts its own rows. Or a retry was cancelled between writing the two.
            if len(holders) > 1:
                holders = [at for at in holders if heads[at].get(SOURCE) == row.values.get(SOURCE)]
            if not holders:
                raise InputError("job_expired", f"Row {row.number} is missing from {self._job.key(RESULTS)}.")
            yield ScoredRow.of(row, result_from_dict(heads[holders[0]]), self.columns)
            for at in holders:
                heads[at] = next(files[at], {})

    def _from_lines(self) -> Rows:
        """For a job whose parts were deleted."""
        lines = heapq.merge(self._lines(RESULTS), self._lines(REJECTED), key=lambda line: line["row"])
        return (under_own_names(from_line(line.pop("row"), line), self.columns) for line in lines)

    def _lines(self, name: str) -> Iterator[dict[str, Any]]:
        if (file := self._job.bucket.open(self._job.key(name))) is None:
            raise expired(self._job.key(name))
        return map(json.loads, file)


def local_inputs(job: Job, status: Status, output: Path) -> list[Path]:
    """The submitted files. Of an upload only the name and the size are known, which `output` may have."""
    if not status.sources and output.exists() and output.name == PurePosixPath(status.input).name:
        uploaded = job.bucket.version(status.input)
        return [output] if uploaded is None or uploaded.size == output.stat().st_size else []
    return [path for path in map(Path, status.sources) if path.exists()]
