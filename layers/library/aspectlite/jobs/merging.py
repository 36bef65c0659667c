"""A job's last step: from its scored parts to results.jsonl and rejected.jsonl."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from aspectlite.cloud.ahead import map_ahead
from aspectlite.cloud.drafts import Draft, Kind
from aspectlite.errors import AspectliteError
from aspectlite.jobs.job import REJECTED, RESULTS, Job, Status
from aspectlite.jobs.parts import CALLS_AT_ONCE
from aspectlite.jobs.scoring import given_up


def merge(job: Job, status: Status) -> bool:
    """Ends the job, and tells False if another merge got in the way.

    It replaces only the files that were there while its retry was the latest, so a late one harms nothing.
    """
    etags = {name: found.etag for name in (RESULTS, REJECTED) if (found := job.bucket.version(job.key(name)))}
    if job.status() != status:
        return True
    parts = range(status.parts or 0)
    # A part may yet be done after it was given up. The first merge of a retry decides for all the others.
    missing = json.dumps(sorted(set(parts) - job.parts_in("done"))).encode()
    failed = json.loads(job.bucket.write_once(job.work_key("merges", status.retries), missing))
    counts, with_rejections, seen = Counter[Kind](), list[int](), Draft()

    def read(part: int) -> Draft:
        if part in failed:
            return given_up(job, status, part)[1]
        return Draft.parse(job.read(job.work_key("done", part)))

    def results() -> Iterator[bytes]:
        nonlocal seen
        for part, draft in enumerate(map_ahead(read, parts, CALLS_AT_ONCE)):
            counts.update(here := draft.counts())
            with_rejections.extend([part] * bool(here["rejected"]))
            seen = seen.joined(Draft(stamps=draft.stamps))
            yield _lines(draft, rejected=False)
        if counts["scored"] < (status.scored or 0):  # the earlier working files have expired
            raise AspectliteError("parts_failed", "The retry scored fewer rows, so the earlier results stay.")

    rejections = (_lines(draft, rejected=True) for draft in map_ahead(read, with_rejections, CALLS_AT_ONCE))
    for name, chunks in (RESULTS, results()), (REJECTED, rejections):
        if not job.bucket.stream_if(job.key(name), chunks, etags.get(name)):
            return False

    error = _why_failed(job, status, failed) if failed else None
    job.advance(
        status,
        lambda now: replace(
            now,
            scored=counts["scored"],
            rejected=counts["rejected"],
            wordless=counts["wordless"],
            failed_parts=failed,
            models=[stamp["model"] for stamp in seen.stamps],
            stamps=seen.stamps,
        ).ending("failed" if failed else "complete", error),
    )
    return True


def _lines(draft: Draft, *, rejected: bool) -> bytes:
    return b"".join(
        line for _, (kind, line) in sorted(draft.entries.items()) if (kind == "rejected") == rejected
    )


def _why_failed(job: Job, status: Status, failed: list[int]) -> AspectliteError:
    reason, _ = given_up(job, status, failed[0])
    return AspectliteError(
        "parts_failed",
        f"{len(failed):,} of {status.parts:,} parts failed. The first: {reason} "
        "`aspectlite job retry` tries them again.",
    )
