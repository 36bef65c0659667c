"""`aspectlite report`"""

from pathlib import Path
from typing import get_args

import click

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.cli.encoder import encoder_option
from aspectlite.cli.options import input_options, model_option, threads_option
from aspectlite.cli.terminal import tell
from aspectlite.files.dates import DateOrder
from aspectlite.files.facets import Choices
from aspectlite.files.reviews import ReadOptions
from aspectlite.files.scored import open_scored
from aspectlite.files.writing import refuse_to_replace
from aspectlite.findings.audit import with_sample
from aspectlite.findings.checks import read_checks, write_checks
from aspectlite.findings.encoder import encoder_if_any
from aspectlite.findings.find import find
from aspectlite.findings.reader import Reader
from aspectlite.findings.reviews import gather
from aspectlite.report.report import Report, check_ending
from aspectlite.report.summary import full_name

_ALARM = 3  # 1 is a fault, and 2 a wrong option
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "-o",
    "--output",
    "outputs",
    type=_FILE,
    multiple=True,
    help="A page (.html), a digest (.md) or every figure (.json, .xlsx). May be repeated.  "
    "[default: FILE's name, ending in .html]",
)
@click.option("--by", multiple=True, metavar="NAME", help="A column to compare across. May be repeated.")
@click.option(
    "--since",
    metavar="WHEN",
    help="Tell what is new since a date or a version, or in the last days, as in 7d.  "
    "[default: in the latest quarter of the reviews]",
)
@click.option("--exit-code", is_flag=True, help=f"Exit with {_ALARM} if anything is new or rising.")
@click.option("--checks", type=_FILE, help="The sheet (.xlsx or .csv) of verdicts that a person has checked.")
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="Put N random reviews on that sheet, to be checked.",
)
@click.option("--date-column", metavar="NAME", help="The column of dates.  [default: the obvious one]")
@click.option(
    "--date-order",
    type=click.Choice(get_args(DateOrder), case_sensitive=False),
    help="How to read 01/02/2024.  [default: as the column's other dates show]",
)
@click.option("--rating-column", metavar="NAME", help="The column of ratings.  [default: the obvious one]")
@click.option("--title", help="What the page calls these reviews.  [default: FILE's name]")
@click.option("--top", type=click.IntRange(min=1), default=50, show_default=True, help="Aspects to show.")
@click.option("--unmasked", is_flag=True, help="Leave e-mail addresses and phone numbers in the reviews.")
@input_options("encoding")
@encoder_option
@model_option
@threads_option
def report(
    file: str,
    outputs: tuple[Path, ...],
    by: tuple[str, ...],
    since: str | None,
    exit_code: bool,
    checks: Path | None,
    sample: int | None,
    date_column: str | None,
    date_order: DateOrder | None,
    rating_column: str | None,
    title: str | None,
    top: int,
    unmasked: bool,
    read_options: ReadOptions,
    encoder: Path | None,
    model: str | None,
    threads: int | None,
) -> None:
    """Tell what to fix first, what is new, and how far to trust it.

    FILE is anything that `aspectlite score` wrote. The page is one file, and works offline.
    """
    source = Path("reviews" if file == "-" else file)
    outputs = outputs or (source.with_suffix(".html"),)
    for output in outputs:
        check_ending(output)
        if not output.parent.is_dir():
            raise click.BadParameter(f"there is no folder {str(output.parent)!r}.", param_hint="--output")
        refuse_to_replace(output, [source])
    if checks and checks.resolve() in (output.resolve() for output in outputs):
        raise click.UsageError("--output and --checks name one file. Choose another.")
    if sample and not checks:
        raise click.UsageError("--sample needs a sheet to write to. Add --checks checks.xlsx.")
    if checks and not checks.exists() and not sample:
        raise click.BadParameter(
            f"there is no {checks}. Add --sample 100 to start it.", param_hint="--checks"
        )
    checked = read_checks(checks) if checks else []

    with open_scored(file, encoding=read_options.encoding) as scored:
        reviews = gather(scored, Choices(date_column, date_order, rating_column, by), mask=not unmasked)
    for kind, column in ("Dates", reviews.dates), ("Ratings", reviews.ratings):
        if column:
            tell(f'{kind} come from the column "{column.name}".')
    reader = Reader(Analyzer(model, threads=threads), encoder_if_any(encoder, tell))
    findings = find(reviews, checked, since=since, top=top, reader=reader)

    for note in findings.notes:
        tell(note)
    for output in outputs:
        Report(findings, title or source.name).save(output, like=[source])
        tell(f"Wrote {output}. Reviews: {len(reviews.all):,}. Aspects: {len(findings.aspects):,}.")
    if checks and sample:
        checked = with_sample(checked, reviews, sample)
        defined = {aspect.name: aspect for aspect in scored.stamp.aspects} if scored.stamp else {}
        aspects = [defined.get(one.name, Aspect(one.name)) for one in findings.aspects]
        write_checks(checks, checked, aspects, [source])
        tell(
            f"Reviews waiting in {checks}: {sum(one.is_waiting for one in checked):,}. "
            'Label the aspects that each mentions, or put "none" under any one. Then run this again.'
        )
    for alarm in findings.alarms:
        tell(f"New or rising since {findings.since}: {full_name(alarm)}")
    if exit_code and findings.alarms:
        raise SystemExit(_ALARM)
