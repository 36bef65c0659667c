"""Lays results out as cells, and reads them back. These columns are stored data: only ever add to them.

The user's columns come first. The result starts at `row`, the review's row in the input. Then come

    wide:  <aspect>_label for each aspect, each <aspect>_confidence, each <aspect>_evidence, evidence_offsets
    long:  aspect, label, confidence, the four scores, evidence, evidence_offsets, mention_offsets

and in both `warnings` and `error`. Where reviews are in parts, further columns say which one each span is in.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from typing import Any, Literal, cast, get_args

from aspectlite.errors import InputError
from aspectlite.files import places
from aspectlite.files.table import is_blank
from aspectlite.results import SENTIMENTS, Label, Mention, Notice, Result, Verdict

Layout = Literal["wide", "long"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)

MAX_WIDE_ASPECTS = 1_000

_SCORES = (*SENTIMENTS, "not_mentioned")
_WIDE = {"label": str, "confidence": float, "evidence": str}
_LABELS = frozenset(get_args(Label))


def layout_for(aspects: Sized, chosen: Layout | None = None) -> Layout:
    return chosen or ("wide" if aspects else "long")


def check_width(layout: Layout, aspects: Sized) -> None:
    if layout == "wide" and len(aspects) > MAX_WIDE_ASPECTS:
        raise InputError(
            "output_too_large",
            f"The reviews have over {MAX_WIDE_ASPECTS:,} different aspects, too many for a column each. "
            "Choose the long layout.",
        )


def result_columns(layout: Layout, aspects: Sequence[str], *, in_parts: bool = False) -> dict[str, type]:
    """The names of the result's columns in order, and what they hold."""
    verdicts: dict[str, type]
    if layout == "wide":
        kinds = _WIDE | ({"column": str} if in_parts else {})
        verdicts = {f"{aspect}_{part}": kind for part, kind in kinds.items() for aspect in aspects}
        verdicts |= {"evidence_offsets": str}
    else:
        verdicts = {"aspect": str, "label": str, "confidence": float}
        verdicts |= {f"{label}_score": float for label in _SCORES}
        verdicts |= {"evidence": str, "evidence_offsets": str, "mention_offsets": str}
        verdicts |= {"evidence_columns": str, "mention_columns": str} if in_parts else {}
    return {**verdicts, "warnings": str, "error": str}


def result_cells(layout: Layout, result: Result) -> list[dict[str, Any]]:
    """The filled cells of each of the result's rows. There is always a row, even with no verdict."""
    notices = {
        "warnings": _notices(result.warnings),
        "error": _notices([result.error] if result.error else []),
    }
    if layout == "long":
        return [_long_cells(verdict) | notices for verdict in result.aspects] or [notices]
    offsets = {one.aspect: places.offsets_cell(one.evidence) for one in result.aspects if one.evidence}
    cells: dict[str, Any] = {"evidence_offsets": json.dumps(offsets, ensure_ascii=False) if offsets else None}
    for verdict in result.aspects:
        cells[f"{verdict.aspect}_label"] = verdict.label
        cells[f"{verdict.aspect}_confidence"] = verdict.confidence
        cells[f"{verdict.aspect}_evidence"] = places.words_cell(verdict.evidence)
        cells[f"{verdict.aspect}_column"] = places.columns_cell(verdict.evidence or verdict.mentions)
    return [cells | notices]


def _long_cells(verdict: Verdict) -> dict[str, Any]:
    return {
        "aspect": verdict.aspect,
        "label": verdict.label,
        "confidence": verdict.confidence,
        **{f"{label}_score": score for label, score in verdict.scores.items()},
        "evidence": places.words_cell(verdict.evidence),
        "evidence_offsets": places.offsets_cell(verdict.evidence),
        "mention_offsets": places.offsets_cell(verdict.mentions),
        "evidence_columns": places.columns_cell(verdict.evidence),
        "mention_columns": places.columns_cell(verdict.mentions),
    }


def _notices(notices: Iterable[Notice]) -> str | None:
    return places.JOINT.join(f"{notice.code}: {notice.message}" for notice in notices) or None


def find_layout(
    columns: Sequence[str], sample: Sequence[Mapping[str, Any]], asked: Sequence[str], given: Collection[str]
) -> tuple[Layout, list[str]]:
    """The layout, and a wide one's aspects, by the columns' names in whatever order they stand.

    `asked` are the aspects that the file records, if any, and `given` the columns that it says the input had.
    """
    names = set(columns)
    after_row = set(columns[columns.index("row") :] if "row" in names else ())

    def is_aspect(name: str) -> bool:
        label = f"{name}_label"
        if name in asked or label in given or (name.startswith("input_") and label[6:] in names):
            return name in asked
        if f"{name}_evidence" in names and f"{name}_confidence" in names:
            return label in after_row or "input_row" not in names  # else results that were scored again
        # With its other columns deleted, only its place and its cells tell it from "shipping_label".
        cells = {_spelling(row[label]) for row in sample if not is_blank(row[label])}
        return label in after_row and cells <= _LABELS

    aspects = [name.removesuffix("_label") for name in columns if name.endswith("_label")]
    aspects = sorted(filter(is_aspect, aspects), key=[*asked, *aspects].index)
    is_long = {"aspect", "label"} <= names and (not aspects or "mention_offsets" in after_row)
    return ("long", []) if is_long else ("wide", aspects)


def read_result(
    layout: Layout, aspects: Sequence[str], rows: Sequence[Mapping[str, Any]], texts: places.Texts
) -> Result:
    """Undoes `result_cells`. A cell that no release wrote raises ValueError."""
    first = rows[0]
    if layout == "long":
        verdicts = [_long_verdict(cells, texts) for cells in rows if not is_blank(cells["label"])]
    else:
        offsets = _read_offsets(first.get("evidence_offsets"))
        labelled = (name for name in aspects if not is_blank(first[f"{name}_label"]))
        verdicts = [_wide_verdict(name, first, offsets.get(name), texts) for name in labelled]
    error = None if is_blank(first.get("error")) else _read_notice(str(first["error"]))
    warnings = (
        [] if is_blank(first.get("warnings")) else re.split(r" \| (?=[a-z_]+: )", str(first["warnings"]))
    )
    return Result(None, tuple(verdicts), tuple(map(_read_notice, warnings)), error)


def _long_verdict(cells: Mapping[str, Any], texts: places.Texts) -> Verdict:
    scores = {label: cells.get(f"{label}_score") for label in _SCORES}
    mentions = places.read_places(cells.get("mention_offsets"), cells.get("mention_columns"), texts)
    return Verdict(
        str(cells["aspect"]),
        _label(cells["label"]),
        _number(cells.get("confidence")),
        {label: _number(score) for label, score in scores.items() if not is_blank(score)},
        tuple(Mention(at.text, at.start, at.end, _label(label), column=at.column) for at, label in mentions),
        places.read_evidence(
            cells.get("evidence"), cells.get("evidence_offsets"), cells.get("evidence_columns"), texts
        ),
    )


def _wide_verdict(aspect: str, cells: Mapping[str, Any], offsets: object, texts: places.Texts) -> Verdict:
    evidence = places.read_evidence(
        cells.get(f"{aspect}_evidence"), offsets, cells.get(f"{aspect}_column"), texts
    )
    label, confidence = _label(cells[f"{aspect}_label"]), _number(cells.get(f"{aspect}_confidence"))
    return Verdict(aspect, label, confidence, {}, (), evidence)


def _read_offsets(cell: object) -> dict[str, object]:
    try:
        return dict(json.loads(cell)) if isinstance(cell, str) and cell else {}
    except (ValueError, TypeError):  # the evidence is then searched for
        return {}


def _spelling(cell: object) -> str:
    return str(cell).strip().lower().replace(" ", "_")


def _label(cell: object) -> Label:
    if (label := _spelling(cell)) not in _LABELS:
        raise ValueError(f'"{str(cell)[:40]}" is not one of the labels {", ".join(get_args(Label))}')
    return cast(Label, label)


def _number(cell: object) -> float:
    # A spreadsheet may have saved the file again with decimal commas.
    return 1.0 if is_blank(cell) else float(str(cell).replace(",", "."))


def _read_notice(text: str) -> Notice:
    return Notice(*text.partition(": ")[::2])
