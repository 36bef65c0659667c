"""`aspectlite queue`"""

from datetime import datetime
from pathlib import Path

import click

from aspectlite.cli.options import layout_option
from aspectlite.cli.stack import with_bucket
from aspectlite.cli.terminal import tell
from aspectlite.cloud.bucket import Bucket
from aspectlite.files.layouts import Layout
from aspectlite.service import gathering

_DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
def queue() -> None:
    """Use the results of your stack's review queue."""


@queue.command()
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a .csv, .tsv, .xlsx, .parquet, .jsonl or .json file.",
)
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="The first day, by UTC.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="The last day, by UTC.")
@layout_option
@with_bucket
def gather(
    output: Path, since: datetime | None, until: datetime | None, layout: Layout | None, bucket: Bucket
) -> None:
    """Write the reviews that were scored in a period to one file, which `report` reads."""
    first, last = (day.date() if day else None for day in (since, until))
    for line in [*gathering.gather(bucket, output, first, last, layout).lines(), f"Wrote {output}."]:
        tell(line)
