"""Shows a model's figures."""

from itertools import islice, starmap

from rich import box
from rich.table import Column, Table
from rich.text import Text

from aspectlite.cli.terminal import printable
from aspectlite.evaluation.evaluate import Figures
from aspectlite.teaching.teacher import OUTCOMES, Progression, Teaching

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


def teaching_table(teaching: Teaching) -> Table:
    def change(one: Progression, measure: str) -> str:
        shown = [
            _shown(measure, figures[measure]) for figures in (one.before, one.after) if measure in figures
        ]
        return " → ".join(dict.fromkeys(shown))

    headings = (
        Column(name, justify="right", no_wrap=True) for name in ("Labels", "Mentioned F1", "Sentiment")
    )
    title = "Before and after, on labels that the lesson did not see"
    outcomes = dict.fromkeys(OUTCOMES[one.outcome] for one in teaching.by_aspect.values())
    notes = "\n".join(f"{word}: {meaning}" for word, meaning in outcomes if meaning)
    table = Table("Aspect", *headings, "", title=title, caption=notes, caption_justify="left", box=box.SIMPLE)
    for name, one in [*teaching.by_aspect.items(), ("All", teaching.overall)]:
        figures = (change(one, measure) for measure in ("mentioned_f1", "sentiment_accuracy"))
        is_total = one is teaching.overall
        remark, style = ("", "bold") if is_total else (OUTCOMES[one.outcome][0], None)
        table.add_row(Text(printable(name)), f"{one.labels:,}", *figures, remark, style=style)
    return table


def _shown(measure: str, value: float) -> str:
    return {"count": f"{value:,}", "calibration_error": f"{value:.3f}"}.get(measure, f"{value:.1%}")
