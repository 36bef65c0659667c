"""`aspectlite job`"""

import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import boto3
import click
from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from rich.table import Table

from aspectlite.aspects import Aspect
from aspectlite.cli.options import aspects_option, input_options, language_option, layout_option
from aspectlite.cli.terminal import console, printable, progress_bar, tell
from aspectlite.files.layouts import Layout
from aspectlite.files.records import to_line
from aspectlite.files.reviews import ReadOptions
from aspectlite.files.writing import output_format, write_results
from aspectlite.jobs import client
from aspectlite.jobs.bucket import Bucket
from aspectlite.jobs.job import Job, Status
from aspectlite.runs.tally import Tally

_POLL_SECONDS = 3
_job_argument = click.argument("name", metavar="JOB")
_wait_option = click.option("--wait", is_flag=True, help="Show progress until the job ends.")


def _with_bucket(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--stack", default="aspectlite", show_default=True, help="The stack that was deployed.")
    @click.option("--bucket", envvar="ASPECTLITE_BUCKET", help="The data bucket.  [default: the stack's]")
    @wraps(command)
    def located(stack: str, bucket: str | None, **values: Any) -> None:
        try:
            name = bucket.removeprefix("s3://").strip("/") if bucket else _bucket_of(stack)
            command(bucket=Bucket(boto3.client("s3"), name), **values)
        except (Boto3Error, BotoCoreError, ClientError) as error:
            fix = "Check your AWS credentials and region, and --stack or --bucket."
            raise click.ClickException(printable(f"{error}. {fix}")) from error

    return located


def _bucket_of(stack: str) -> str:
    for output in (
        boto3.client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0].get("Outputs", [])
    ):
        if output["OutputKey"] == "DataBucket":
            return output["OutputValue"]
    raise click.BadParameter(f"{stack} has no output DataBucket. Is it deployed?", param_hint="--stack")


@click.group()
def job() -> None:
    """Score large files on your deployed stack.

    JOB is the id that `submit` prints, or the key of a file that you put under incoming/ yourself.
    """


@job.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@aspects_option
@input_options()
@language_option
@_wait_option
@_with_bucket
def submit(
    file: Path,
    aspects: list[Aspect],
    read_options: ReadOptions,
    language: str | None,
    wait: bool,
    bucket: Bucket,
) -> None:
    """Upload FILE, in any format that `score` reads, and print the job's id."""
    submitted = client.submit(bucket, file, aspects, read_options, tell, language)
    click.echo(submitted.id)
    if wait:
        _conclude(submitted, _wait_for(submitted))


@job.command()
@click.argument("name", metavar="[JOB]", required=False)
@_wait_option
@click.option("--json", "as_json", is_flag=True, help="Print the status record.")
@_with_bucket
def status(name: str | None, wait: bool, as_json: bool, bucket: Bucket) -> None:
    """Tell how far a job is, or list all jobs."""
    if name is None:
        if wait or as_json:
            raise click.UsageError("--wait and --json need a JOB.")
        table = Table("Job", "State", "Rows", "Started", box=None)
        table.columns[0].no_wrap = True
        for one in client.all_jobs(bucket):
            table.add_row(one.job, one.state, "" if one.rows is None else f"{one.rows:,}", one.started)
        console().print(table)
        return
    found = client.find(bucket, name)
    now = _wait_for(found) if wait else found.status()
    click.echo(now.to_json().decode().rstrip() if as_json else printable(_summary(found, now)))
    if wait and now.state != "complete":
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
@_wait_option
@_with_bucket
def fetch(name: str, output: Path | None, layout: Layout | None, wait: bool, bucket: Bucket) -> None:
    """Download a job's results and rejected rows, as `score` would have written them."""
    if output:
        output_format(output)
    found = client.find(bucket, name)
    now = _wait_for(found) if wait else found.status()
    if now.scored is None:
        fix = "" if now.ended else " Add --wait."
        raise click.ClickException(printable(f"There are no results to fetch. {_summary(found, now)}{fix}"))
    tally, columns = Tally(), now.input_columns
    with progress_bar() as progress:
        rows = tally.counting(
            progress.track(client.scored_rows(found, columns), now.rows, description="Fetching")
        )
        if output:
            write_results(output, rows, columns, layout=layout)
        else:
            for row in rows:
                click.echo(to_line(row, columns).encode(), nl=False)
    for line in [*tally.lines(), *([f"Wrote {output}."] if output else [])]:
        tell(line)
    if now.state != "complete":
        _conclude(found, now)


@job.command()
@_job_argument
@_with_bucket
def cancel(name: str, bucket: Bucket) -> None:
    """Stop a job. Parts that are done are kept, and `retry` goes on from them."""
    found = client.find(bucket, name)
    client.cancel(found)
    tell(f"Cancelled {found.id}.")


@job.command()
@_job_argument
@_wait_option
@_with_bucket
def retry(name: str, wait: bool, bucket: Bucket) -> None:
    """Run again the parts that failed, or that were not reached."""
    found = client.find(bucket, name)
    client.retry(found)
    tell(f"Retrying {found.id}.")
    if wait:
        _conclude(found, _wait_for(found))


def _wait_for(waited: Job) -> Status:
    with progress_bar() as progress:
        bar = progress.add_task("Splitting", total=None)
        while not (now := waited.status()).ended:
            if now.parts:
                progress.update(
                    bar, description="Scoring parts", total=now.parts, completed=len(waited.parts_in("done"))
                )
            time.sleep(_POLL_SECONDS)
    return now


def _conclude(ended: Job, now: Status) -> None:
    if now.state != "complete":
        raise click.ClickException(printable(_summary(ended, now)))
    tell(_summary(ended, now))


def _summary(told: Job, now: Status) -> str:
    if now.error:
        return f"{now.job} failed ({now.error['code']}): {now.error['message']}"
    if now.state == "complete":
        return f"{now.job} is complete: {now.scored:,} scored, {now.rejected:,} rejected."
    done = f": {len(told.parts_in('done')):,} of {now.parts:,} parts done" if now.parts else ""
    return f"{now.job} is {now.state}{done}."
