"""Shows a review's verdicts on a terminal."""

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from aspectlite.cli.terminal import printable
from aspectlite.files.records import ScoredRow
from aspectlite.results import Verdict

_CHARACTERS_SHOWN = 1_000
_STYLES = {
    "positive": "green",
    "negative": "red",
    "neutral": "blue",
    "mixed": "yellow",
    "not_mentioned": "dim",
}


def review_view(row: ScoredRow, *, numbered: bool) -> RenderableType:
    """The review with its evidence marked, above a table of its verdicts."""
    row = row.in_one_text()
    result = row.result
    # `printable` keeps the length, and so the offsets.
    text = Text(
        printable(row.text[:_CHARACTERS_SHOWN]) + ("..." if len(row.text) > _CHARACTERS_SHOWN else "")
    )
    for verdict in result.aspects:
        for span in verdict.evidence:
            text.stylize(f"underline {_STYLES[verdict.label]}", span.start, span.end)
    if numbered:
        name = f"Row {row.number}" if result.id is None else printable(str(result.id))
        text = Text.assemble((f"{name}: ", "bold"), text)
    below: list[RenderableType] = []
    if result.error:
        below.append(Text(printable(f"Rejected: {result.error.message}"), "red"))
    elif not row.is_wordless:
        below.append(_table(result.aspects) if result.aspects else Text("No aspects found.", "dim"))
    below += [Text(printable(f"Warning: {warning.message}"), "yellow") for warning in result.warnings]
    return Group(text, Padding(Group(*below), (0, 0, 1, 2), expand=False))


def _table(verdicts: tuple[Verdict, ...]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    table.add_column("Aspect", overflow="fold")
    table.add_column("Verdict", no_wrap=True)
    table.add_column("Confidence", justify="right")
    table.add_column("Evidence", overflow="fold")
    for verdict in verdicts:
        table.add_row(
            Text(printable(verdict.aspect)),
            Text(verdict.label.replace("_", " "), _STYLES[verdict.label]),
            f"{verdict.confidence:.2f}",
            Text(printable(", ".join(span.text for span in verdict.evidence))),
        )
    return table
