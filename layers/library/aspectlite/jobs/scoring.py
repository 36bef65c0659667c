"""A job's middle step: scores one part, over several calls if one is too short."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from aspectlite.analyzer import Analyzer
from aspectlite.errors import AspectliteError
from aspectlite.files.records import ScoredRow
from aspectlite.jobs.job import Job, Status
from aspectlite.jobs.parts import ScoredPart, read_part
from aspectlite.jobs.settings import aspects_of
from aspectlite.jobs.tasks import Task
from aspectlite.results import Notice, Result
from aspectlite.service.answers import bounded, is_not_reached, model_of, prepared, score_each

# Lambda cuts a chain of messages off at about 16 calls, and splitting and merging take two.
_MAX_LEGS = 12
_TOO_SLOW = Notice(
    "too_slow", "The review takes longer than a whole call. Shorten it, or name fewer aspects."
)


def score_part(
    job: Job,
    status: Status,
    task: Task,
    analyzer: Analyzer,
    deadline: float | None,
    count: Callable[[int, int], None],
) -> bool:
    """Tells whether the part is done. If it is not, what was scored is kept for the next leg."""
    assert task.part is not None
    columns, aspects = status.input_columns, aspects_of(status.settings or {})
    begun = job.bucket.read(job.part_key("begun", task.part))
    part = replace(ScoredPart.parse(begun.content) if begun else ScoredPart(), model=model_of(analyzer))
    scored, rejected = part.scored, part.rejected
    rows = read_part(job.read_part("parts", task.part))[scored + rejected :]

    language = (status.settings or {}).get("language")
    results = score_each(analyzer, [prepared(row.review, aspects, language) for row in rows], deadline)
    with closing(results):
        for row, result in zip(rows, results, strict=True):
            if is_not_reached(result):
                if row is rows[0] and task.leg:
                    part.add(ScoredRow.of(row, Result(error=_TOO_SLOW), columns), columns)
                break
            part.add(ScoredRow.of(row, bounded(result), columns), columns)
    scored, rejected = part.scored - scored, part.rejected - rejected
    is_done = scored + rejected == len(rows)
    job.bucket.write(job.part_key("done" if is_done else "begun", task.part), part.to_bytes())
    count(scored, rejected)
    if not is_done and task.leg >= _MAX_LEGS:
        raise AspectliteError(
            "too_slow", "The model is too slow for this part. Give the function more memory."
        )
    return is_done
