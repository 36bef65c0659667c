"""A job's middle step: scores one part, over several calls if one is too short."""

import json
from collections.abc import Iterable, Iterator

from aspectlite.cloud.drafts import Draft, Entry, Kind
from aspectlite.cloud.guard import CRASHED, Budget, Guard
from aspectlite.cloud.host import Host
from aspectlite.errors import AspectliteError
from aspectlite.files.records import ScoredRow, to_line
from aspectlite.files.reviews import Columns, ReviewFile
from aspectlite.files.stamps import Stamp
from aspectlite.jobs.job import Job, Status, failures_folder
from aspectlite.jobs.parts import read_part
from aspectlite.results import Notice, Result
from aspectlite.runs.pipeline import score_rows

_PART_FAILED = Notice(
    "part_failed", "This row's part of the job failed. `aspectlite job retry` tries it again."
)


def score_part(host: Host, job: Job, status: Status, part: int, budget: Budget) -> bool:
    """Tells whether the part is done. If it is not, what was scored is kept for the next call."""
    analyzer, columns, language = (
        host.analyzer(),
        status.input_columns,
        (status.settings or {}).get("language"),
    )
    stamp = Stamp.of(analyzer.model, analyzer.check(status.aspects), language)
    rows, begun = read_part(job, part), Draft.parse(job.bucket.read(job.work_key("begun", part)))
    places, added = begun.open_places(len(rows)), Draft(stamps=[stamp.to_json()])
    rest = ReviewFile(columns, (rows[at] for at in places))
    scored = score_rows(Guard(analyzer, budget), rest, stamp.aspects, language=language)
    is_late = added.fill(places, _entries(scored, columns))
    host.count_reviews(added.counts()["scored"], added.counts()["rejected"])
    if len(added.entries) == len(places):
        job.bucket.write_once(job.work_key("done", part), begun.joined(added).to_bytes())
        return True
    if added.entries:
        added.save(job.bucket, job.work_key("begun", part))
    if not is_late:
        raise AspectliteError(CRASHED.code, "Some reviews crashed the scorer. The function's log says where.")
    return False


def give_up_part(job: Job, status: Status, part: int, error: AspectliteError) -> None:
    """Records why, beside the rows that were scored, so that every merge of this retry sees the same."""
    begun = job.bucket.read(job.work_key("begun", part)) or Draft().to_bytes()
    job.bucket.write_once(
        job.work_key(failures_folder(status), part), f"{json.dumps(error.message)}\n".encode() + begun
    )


def given_up(job: Job, status: Status, part: int) -> tuple[str, Draft]:
    """The reason, and the part with its open rows rejected."""
    reason, _, begun = job.read(job.work_key(failures_folder(status), part)).partition(b"\n")
    draft, rows, columns = Draft.parse(begun), read_part(job, part), status.input_columns
    places = draft.open_places(len(rows))
    failed = (ScoredRow.of(rows[at], Result(error=_PART_FAILED), columns) for at in places)
    draft.fill(places, _entries(failed, columns))
    return json.loads(reason), draft


def _entries(rows: Iterable[ScoredRow], columns: Columns) -> Iterator[tuple[Result, Entry]]:
    for row in rows:
        kind: Kind = "rejected" if row.result.error else "wordless" if row.is_wordless else "scored"
        yield row.result, Entry(kind, to_line(row, columns, numbered=True).encode())
