"""Takes a job from step to step, and decides when to give a step up."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from aspectlite.cloud.faults import judge
from aspectlite.cloud.guard import Budget
from aspectlite.cloud.host import MAX_ATTEMPTS, Host
from aspectlite.errors import AspectliteError, InputError
from aspectlite.jobs.job import REJECTED, RESULTS, STATUS, Job, Status, Task, failures_folder
from aspectlite.jobs.merging import merge
from aspectlite.jobs.scoring import give_up_part, score_part
from aspectlite.jobs.splitting import split_input
from aspectlite.jobs.uploads import Upload, jobs_of

# Of its last attempts. The queue delivers a message a few times more, so that giving up can be retried.
MAX_KILLS = 2
_KILLED = "step_killed"

_ANNOUNCED = ("job", "state", "input", "rows", "scored", "rejected", "error")


@dataclass(frozen=True)
class Worker:
    """A method that raises wants its message again. `attempt` counts that message's deliveries."""

    host: Host

    def start(self, upload: Upload, attempt: int) -> str | None:
        """Starts the job for a new object, or takes up the one that it wakes. Gives the job's id."""
        job = None
        for job, retry in jobs_of(self.host.bucket, upload):
            if (status := job.status()).state == "splitting" and status.retries == retry:
                _try(job, status, "split", attempt, partial(split_input, job, status))
                status = job.status()
            if status.state == "running" and status.retries == retry:
                parts: list[int | None] = [*sorted(job.outstanding(status))] or [None]
                self.host.send(Task(job.id, part, retry=retry).to_json() for part in parts)
            self._announce(job, status)
        return job.id if job else None

    def run(self, task: Task, attempt: int, budget: Budget) -> None:
        if not (job := Job(self.host.bucket, task.job)).exists():  # it has expired, or was deleted
            return
        if (status := job.status()).state == "running" and status.retries == task.retry:
            if task.part is not None:
                self._score(job, status, task, task.part, attempt, budget)
            elif not job.outstanding(status):
                _try(job, status, "merge", attempt, partial(self._go_on, task, partial(merge, job, status)))
            status = job.status()
        self._announce(job, status)

    def _score(self, job: Job, status: Status, task: Task, part: int, attempt: int, budget: Budget) -> None:
        def is_settled(number: int) -> bool:
            folders = "done", failures_folder(status)
            return any(job.bucket.version(job.work_key(folder, number)) for folder in folders)

        score = partial(self._go_on, task, partial(score_part, self.host, job, status, part, budget))
        if not is_settled(part):
            _try(job, status, f"{part}-{task.leg}", attempt, score, partial(give_up_part, job, status, part))
        # Parts end roughly in order, so a look at the last one spares most of them the listing.
        if is_settled((status.parts or 0) - 1) and not job.outstanding(status):
            self.host.send([Task(job.id, retry=task.retry).to_json()])

    def _go_on(self, task: Task, step: Callable[[], bool]) -> None:
        """A step that tells that it is not done gets a further call."""
        if not step():
            self.host.hand_on(task._replace(leg=task.leg + 1).to_json(), task.leg + 1)

    def _announce(self, job: Job, status: Status) -> None:
        if not status.ended or status.announced:
            return
        detail = {name: getattr(status, name) for name in _ANNOUNCED} | {"status": job.key(STATUS)}
        if status.scored is not None:
            detail |= {"results": job.key(RESULTS), "rejected_rows": job.key(REJECTED)}
        self.host.announce("Job Ended", detail)
        job.advance(status, lambda now: replace(now, announced=True))


def _try(
    job: Job,
    status: Status,
    name: str,
    attempt: int,
    step: Callable[[], None],
    give_up: Callable[[AspectliteError], None] | None = None,
) -> None:
    """Without `give_up`, and for a fault of the caller's, giving the step up fails the whole job."""
    # A killed call leaves no word, nor does one that could not reach S3. So the last ones leave a mark first.
    marks, is_last = job.work_key(f"tries-{status.retries}") + name, attempt >= MAX_ATTEMPTS
    try:
        if is_last and len(job.bucket.update(marks, lambda old: (old or b"") + b"|")) > MAX_KILLS:
            raise AspectliteError(_KILLED, "The function ran out of time or memory on its last tries.")
        step()
    except Exception as error:
        if not is_last and not isinstance(error, InputError):
            raise
        fault = judge(error, "A job's step was given up")
        if is_last and fault.error.code != _KILLED:
            job.bucket.write(marks, b"")
        if give_up and not fault.is_callers:
            give_up(fault.error)
        else:
            job.advance(status, lambda now: now.ending("failed", fault.error))
