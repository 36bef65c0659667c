"""`aspectlite report`"""

from pathlib import Path
from typing import get_args

import click

from aspectlite.cli.options import input_options
from aspectlite.cli.terminal import tell
from aspectlite.files.dates import DateOrder
from aspectlite.files.facets import Choices
from aspectlite.files.reviews import ReadOptions
from aspectlite.files.scored import open_scored
from aspectlite.files.writing import replacing
from aspectlite.report.findings import find
from aspectlite.report.page import render


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write.  [default: FILE's name, ending in .html]",
)
@click.option("--by", multiple=True, metavar="NAME", help="A column to compare across. May be repeated.")
@click.option("--date-column", metavar="NAME", help="The column of dates.  [default: the obvious one]")
@click.option(
    "--date-order",
    type=click.Choice(get_args(DateOrder), case_sensitive=False),
    help="How to read 01/02/2024.  [default: as the column's other dates show]",
)
@click.option("--rating-column", metavar="NAME", help="The column of ratings.  [default: the obvious one]")
@click.option("--title", help="What the page calls these reviews.  [default: FILE's name]")
@click.option("--top", type=click.IntRange(min=1), default=50, show_default=True, help="Aspects to show.")
@input_options("encoding")
def report(
    file: str,
    output: Path | None,
    by: tuple[str, ...],
    date_column: str | None,
    date_order: DateOrder | None,
    rating_column: str | None,
    title: str | None,
    top: int,
    read_options: ReadOptions,
) -> None:
    """Write an HTML page on what to fix first.

    FILE is anything that `aspectlite score` wrote. The page is one file, and works offline.
    """
    source = Path("reviews" if file == "-" else file)
    output = output or source.with_suffix(".html")
    if output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("end the name in .html.", param_hint="--output")
    if not output.parent.is_dir():
        raise click.BadParameter(f"there is no folder {str(output.parent)!r}.", param_hint="--output")
    with open_scored(file, encoding=read_options.encoding) as scored:
        choices = Choices(date_column, date_order, rating_column, by)
        findings = find(scored, scored.columns, choices, top)
    with replacing(output) as draft:
        draft.write_text(render(findings, title or source.name), encoding="utf-8", errors="replace")

    read = (("Dates", findings.dates), ("Ratings", findings.ratings))
    for line in (
        *(f'{kind} come from the column "{column.name}".' for kind, column in read if column),
        *findings.notes,
        f"Wrote {output}. Reviews: {findings.tally.reviews:,}. Aspects: {len(findings.aspects):,}.",
    ):
        tell(line)
