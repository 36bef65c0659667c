"""Lays results out as cells, and reads them back. These columns are stored data: only ever add to them.

The user's columns come first. The result starts at `row`, the review's row in the input. Then come

    wide:  <aspect>_label for each aspect, then each <aspect>_confidence, then each <aspect>_evidence
    long:  aspect, label, confidence, the four scores, evidence, evidence_offsets, mention_offsets

and in both `warnings`, `error` and, unless the reviews are in a column "text", `text_column`, which names it.
"""

import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, Literal, cast, get_args

from aspectlite.errors import InputError
from aspectlite.files.table import is_blank
from aspectlite.results import SENTIMENTS, Label, Mention, Notice, Result, Span, Verdict

Layout = Literal["wide", "long"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)

MAX_WIDE_ASPECTS = 1_000

_SCORES = (*SENTIMENTS, "not_mentioned")
_JOINT = " | "


def layout_for(aspects: Sized, chosen: Layout | None = None) -> Layout:
    return chosen or ("wide" if aspects else "long")


def check_width(layout: Layout, aspects: Sized) -> None:
    if layout == "wide" and len(aspects) > MAX_WIDE_ASPECTS:
        raise InputError(
            "output_too_large",
            f"The reviews have over {MAX_WIDE_ASPECTS:,} different aspects, too many for a column each. "
            "Choose the long layout.",
        )


def result_columns(layout: Layout, aspects: Sequence[str]) -> dict[str, type]:
    """The names of the result's columns in order, and what they hold."""
    verdicts: dict[str, type]
    if layout == "wide":
        parts = {"label": str, "confidence": float, "evidence": str}
        verdicts = {f"{aspect}_{part}": kind for part, kind in parts.items() for aspect in aspects}
    else:
        verdicts = {"aspect": str, "label": str, "confidence": float}
        verdicts |= {f"{label}_score": float for label in _SCORES}
        verdicts |= {"evidence": str, "evidence_offsets": str, "mention_offsets": str}
    return {**verdicts, "warnings": str, "error": str}


def result_cells(layout: Layout, result: Result) -> list[dict[str, Any]]:
    """The filled cells of each of the result's rows. There is always a row, even with no verdict."""
    notices = {
        "warnings": _notices(result.warnings),
        "error": _notices([result.error] if result.error else []),
    }
    if layout == "long":
        return [_long_cells(verdict) | notices for verdict in result.aspects] or [notices]
    cells: dict[str, Any] = {}
    for verdict in result.aspects:
        cells[f"{verdict.aspect}_label"] = verdict.label
        cells[f"{verdict.aspect}_confidence"] = verdict.confidence
        cells[f"{verdict.aspect}_evidence"] = _words(verdict)
    return [cells | notices]


def _long_cells(verdict: Verdict) -> dict[str, Any]:
    return {
        "aspect": verdict.aspect,
        "label": verdict.label,
        "confidence": verdict.confidence,
        **{f"{label}_score": score for label, score in verdict.scores.items()},
        "evidence": _words(verdict),
        # Not "3-9", which a spreadsheet would turn into a date.
        "evidence_offsets": " ".join(f"[{at.start}:{at.end}]" for at in verdict.evidence) or None,
        "mention_offsets": " ".join(f"[{at.start}:{at.end}]{at.label}" for at in verdict.mentions) or None,
    }


def _words(verdict: Verdict) -> str | None:
    return _JOINT.join(span.text for span in verdict.evidence) or None


def _notices(notices: Iterable[Notice]) -> str | None:
    return _JOINT.join(f"{notice.code}: {notice.message}" for notice in notices) or None


def find_layout(columns: Sequence[str]) -> tuple[Layout, list[str]]:
    """The layout of the columns from `row` on, and a wide layout's aspects."""
    if {"aspect", "label"} <= set(columns):
        return "long", []
    return "wide", [name.removesuffix("_label") for name in columns if name.endswith("_label")]


def read_result(
    layout: Layout, aspects: Sequence[str], rows: Sequence[Mapping[str, Any]], text: str
) -> Result:
    """Undoes `result_cells`. A cell that no release wrote raises ValueError."""
    first = rows[0]
    if layout == "long":
        verdicts = [_long_verdict(cells, text) for cells in rows if not is_blank(cells["label"])]
    else:
        verdicts = [
            _wide_verdict(name, first, text) for name in aspects if not is_blank(first[f"{name}_label"])
        ]
    errors = _read_notices(first.get("error"))
    return Result(None, tuple(verdicts), _read_notices(first.get("warnings")), errors[0] if errors else None)


def _long_verdict(cells: Mapping[str, Any], text: str) -> Verdict:
    def places(column: str) -> Iterable[tuple[str, int, int, str]]:
        for start, end, label in re.findall(r"\[(\d+):(\d+)\](\w*)", str(cells.get(column))):
            if int(end) <= len(text):  # a workbook cuts a very long text
                yield text[int(start) : int(end)], int(start), int(end), label

    scores = {label: cells.get(f"{label}_score") for label in _SCORES}
    return Verdict(
        str(cells["aspect"]),
        _label(cells["label"]),
        _number(cells.get("confidence")),
        {label: _number(score) for label, score in scores.items() if not is_blank(score)},
        tuple(Mention(*place[:3], _label(place[3])) for place in places("mention_offsets")),
        tuple(Span(*place[:3]) for place in places("evidence_offsets")),
    )


def _wide_verdict(aspect: str, cells: Mapping[str, Any], text: str) -> Verdict:
    """The offsets are not kept, so each piece of evidence is placed where the text next spells it."""
    evidence, position = [], 0
    words = cells.get(f"{aspect}_evidence")
    for piece in [] if is_blank(words) else str(words).split(_JOINT):
        if (start := _find_words(text, piece, position)) >= 0:
            position = start + len(piece)
            evidence.append(Span(piece, start, position))
    label, confidence = _label(cells[f"{aspect}_label"]), _number(cells.get(f"{aspect}_confidence"))
    return Verdict(aspect, label, confidence, {}, (), tuple(evidence))


def _find_words(text: str, words: str, position: int) -> int:
    first = start = text.find(words, position)
    while start >= 0 and (text[start - 1 : start].isalnum() or text[start + len(words) :][:1].isalnum()):
        start = text.find(words, start + 1)
    return start if start >= 0 else first


def _label(cell: object) -> Label:
    label = str(cell).strip().lower().replace(" ", "_")
    if label not in get_args(Label):
        raise ValueError(f'"{str(cell)[:40]}" is not one of the labels {", ".join(get_args(Label))}')
    return cast(Label, label)


def _number(cell: object) -> float:
    # A spreadsheet may have saved the file again with decimal commas.
    return 1.0 if is_blank(cell) else float(str(cell).replace(",", "."))


def _read_notices(cell: object) -> tuple[Notice, ...]:
    notices = [] if is_blank(cell) else re.split(r" \| (?=[a-z_]+: )", str(cell))
    return tuple(Notice(*notice.partition(": ")[::2]) for notice in notices)
