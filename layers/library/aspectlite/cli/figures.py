"""Shows a model's figures."""

from itertools import islice, starmap

from rich import box
from rich.table import Column, Table
from rich.text import Text

from aspectlite.cli.terminal import printable
from aspectlite.evaluation.evaluate import Figures

_ASPECTS_SHOWN = 50


def figures_table(title: str, columns: dict[str, Figures]) -> Table:
    """The same figures side by side, such as before and after training."""
    table = Table(
        "On", "Measure", *(Column(name, justify="right") for name in columns), title=title, box=box.SIMPLE
    )
    for part, measures in next(iter(columns.values())).items():
        for row, measure in enumerate(measures):
            values = (_shown(measure, figures[part][measure]) for figures in columns.values())
            table.add_row("" if row else part, measure.replace("_", " ").replace("f1", "F1"), *values)
    return table


def aspects_table(by_aspect: Figures) -> Table:
    headings = (Column(name, justify="right") for name in ("Mentions", "Precision", "Recall", "F1"))
    more = len(by_aspect) - _ASPECTS_SHOWN
    caption = f"And {more:,} more. Pipe the output for all." if more > 0 else None
    table = Table("Aspect", *headings, title="Mentioned or not", caption=caption, box=box.SIMPLE)
    for name, measures in islice(by_aspect.items(), _ASPECTS_SHOWN):
        table.add_row(Text(printable(name)), *starmap(_shown, measures.items()))
    return table


def _shown(measure: str, value: float) -> str:
    return {"count": f"{value:,}", "calibration_error": f"{value:.3f}"}.get(measure, f"{value:.1%}")
