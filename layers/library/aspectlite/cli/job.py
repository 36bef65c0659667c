"""`aspectlite job`"""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from aspectlite.aspects import Aspect
from aspectlite.cli.options import (
    aspects_files,
    aspects_option,
    input_options,
    language_option,
    layout_option,
)
from aspectlite.cli.stack import with_bucket
from aspectlite.cli.terminal import console, printable, progress_bar, tell
from aspectlite.cloud.bucket import Bucket
from aspectlite.files.layouts import Layout
from aspectlite.files.records import to_lines
from aspectlite.files.reviews import ReadOptions, open_reviews
from aspectlite.files.writing import check_output
from aspectlite.jobs import control
from aspectlite.jobs.control import Progress
from aspectlite.jobs.fetching import Results, local_inputs
from aspectlite.jobs.job import Job

Wait = Callable[[Job], Progress] | None

_job_argument = click.argument("name", metavar="JOB")


def _waiting(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `wait: Wait`."""

    @click.option("--wait", is_flag=True, help="Show progress until the job ends or stalls.")
    @click.option(
        "--timeout", type=click.FloatRange(min=0), metavar="SECONDS", help="Wait, but fail after this long."
    )
    @wraps(command)
    def chosen(wait: bool, timeout: float | None, **values: Any) -> None:
        command(wait=partial(_wait, timeout) if wait or timeout is not None else None, **values)

    return chosen


@click.group()
def job() -> None:
    """Score large files on your deployed stack.

    JOB is the id that `submit` prints, or the key of a file that you put under incoming/ yourself.
    """


@job.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True)
)
@aspects_option
@input_options()
@language_option
@_waiting
@with_bucket
def submit(
    files: tuple[str, ...],
    aspects: list[Aspect],
    read_options: ReadOptions,
    language: str | None,
    wait: Wait,
    bucket: Bucket,
) -> None:
    """Upload the reviews in anything that `score` reads, and print the job's id."""
    with open_reviews(files, read_options) as reviews:
        for note in reviews.notes:
            tell(note)
        submitted = control.submit(bucket, reviews, aspects, language, aspects_files())
    if repeats := reviews.duplicates.total():
        tell(f"Left out, as also in an earlier file: {repeats:,}.")
    click.echo(submitted.id)
    if wait:
        _conclude(wait(submitted))


@job.command()
@click.argument("name", metavar="[JOB]", required=False)
@_waiting
@click.option("--json", "as_json", is_flag=True, help="Print the status record.")
@with_bucket
def status(name: str | None, wait: Wait, as_json: bool, bucket: Bucket) -> None:
    """Tell how far a job is, or list all jobs."""
    if name is None:
        if wait or as_json:
            raise click.UsageError("--wait, --timeout and --json need a JOB.")
        table = Table("Job", "State", "Rows", "Started", box=None)
        table.columns[0].no_wrap = True
        for one in control.all_jobs(bucket):
            table.add_row(one.job, one.state, "" if one.rows is None else f"{one.rows:,}", one.started)
        console().print(table)
        return
    now = (wait or control.progress)(control.find(bucket, name))
    click.echo(now.status.to_json().decode().rstrip() if as_json else printable(str(now)))
    if wait and now.status.state != "complete":
        raise SystemExit(1)


@job.command()
@_job_argument
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a .csv, .tsv, .xlsx, .parquet, .jsonl or .json file.  [default: print JSON Lines]",
)
@layout_option
@_waiting
@with_bucket
def fetch(name: str, output: Path | None, layout: Layout | None, wait: Wait, bucket: Bucket) -> None:
    """Download a job's results and rejected rows, as `score` would have written them."""
    found = control.find(bucket, name)
    if wait:
        if output:  # now, rather than after the wait
            check_output(output, local_inputs(found, found.status(), output))
        wait(found)
    results = Results(found)
    with progress_bar() as bar:
        track = partial(bar.track, total=results.status.rows, description="Fetching")
        if output:
            results.write(output, layout, track)
        else:
            for line in to_lines(track(results), results.columns, results.stamp):
                click.echo(line.encode(), nl=False)
    for line in [*results.tally.lines(), *([f"Wrote {output}."] if output else [])]:
        tell(line)
    if results.status.state != "complete":
        _conclude(control.progress(found))


@job.command()
@_job_argument
@with_bucket
def cancel(name: str, bucket: Bucket) -> None:
    """Stop a job. Parts that are done are kept, and `retry` goes on from them."""
    found = control.find(bucket, name)
    control.cancel(found)
    tell(f"Cancelled {found.id}.")


@job.command()
@_job_argument
@_waiting
@with_bucket
def retry(name: str, wait: Wait, bucket: Bucket) -> None:
    """Run again the rows that failed, or that were not reached."""
    found = control.find(bucket, name)
    control.retry(found)
    tell(f"Retrying {found.id}.")
    if wait:
        _conclude(wait(found))


def _wait(timeout: float | None, waited: Job) -> Progress:
    with progress_bar() as bar:
        task = bar.add_task("Splitting", total=None)

        def show(now: Progress) -> None:
            if now.status.parts:
                bar.update(
                    task, description="Scoring parts", total=now.status.parts, completed=now.parts_done
                )

        return control.wait(waited, timeout, show)


def _conclude(ended: Progress) -> None:
    if ended.status.state != "complete":
        raise click.ClickException(printable(str(ended)))
    tell(str(ended))
