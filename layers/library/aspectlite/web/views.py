"""What the page is shown, as JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, TypeVar, cast

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.cloud.faults import judge
from aspectlite.cloud.guard import model_of
from aspectlite.errors import AspectliteError, InputError
from aspectlite.files.columns import SOURCE, UnclearColumns
from aspectlite.files.ratings import as_text
from aspectlite.findings.find import Opinion
from aspectlite.findings.reviews import Reviews
from aspectlite.models.folder import digest_of
from aspectlite.report.quotes import excerpt, sentence
from aspectlite.results import Result
from aspectlite.teaching.teacher import OUTCOMES, Progression, Teaching
from aspectlite.text.words import name_key
from aspectlite.web.wording import for_a_person
from aspectlite.workspace.checking import ROUND, Checking
from aspectlite.workspace.reading import Chosen
from aspectlite.workspace.tasks import Task
from aspectlite.workspace.workspace import Workspace

Json = dict[str, Any]
Value = TypeVar("Value")

MAX_UPLOAD_BYTES = 500_000_000
REVIEWS_ON_PAGE = 30
_PREVIEW_ROWS = 5
_CELL_CHARACTERS = 160
_REVIEW_CHARACTERS = 3_000


def fault(error: Exception) -> Json:
    if isinstance(error, OSError):  # a full disk, or a sheet that is open in a spreadsheet program
        return {"code": "file_fault", "message": f"{error.filename or 'The folder'}: {error.strerror}."}
    if not isinstance(error, AspectliteError):
        error = judge(error, "The page's request failed").error
    return {"code": error.code, "message": for_a_person(error.message, error.code)}


def state(workspace: Workspace) -> Json:
    faults = [workspace.model_fault] if workspace.model_fault else []

    def readable(read: Callable[[], Value], instead: Any) -> Value:
        """A file that was spoilt by hand must not take the whole page with it."""
        try:
            return read()
        except AspectliteError as error:
            faults.append(error.message)
            return cast(Value, instead)

    # Before the files, so that a step which has ended is never shown without its effects.
    tasks = {step: _task(task) for step, task in workspace.tasks.copy().items()}
    folder, reporting = workspace.folder, workspace.reporting
    model = workspace.analyzer.model
    _, columns = readable(folder.recorded, (None, None))

    def shown(aspect: Aspect) -> Json:
        examples = workspace.examples(aspect)
        return vars(aspect) | {
            "isTaught": name_key(aspect.name) in model.lessons,
            "examples": None if examples is None else list(map(_example, examples)),
        }

    return {
        "folder": str(folder.path),
        "maxUploadBytes": MAX_UPLOAD_BYTES,
        "waiting": [{"name": path.name, "bytes": path.stat().st_size} for path in folder.waiting()],
        "aspects": list(map(shown, readable(folder.aspects, []))),
        "hasResults": folder.results.exists(),
        "needsScoring": readable(lambda: workspace.needs_scoring, False),
        "columns": [name for name in columns.names if name not in columns.texts] if columns else [],
        "view": asdict(reporting.view),
        "report": {
            "wanted": digest_of(repr(reporting.source)),
            "drawn": reporting.drawn and digest_of(repr(reporting.drawn.source)),
            "hasRead": reporting.has_read,
        },
        "teaching": workspace.teaching and _teaching(workspace.teaching),
        "tasks": tasks,
        "faults": list(dict.fromkeys(faults)),
    }


def _task(task: Task) -> Json:
    is_running = task.is_running
    return {
        "isRunning": is_running,
        "isCancelled": task.is_cancelled,
        "stage": task.stage,
        "done": task.done,
        "total": task.total,
        "notes": list(map(for_a_person, task.notes)),
        "error": task.error and fault(task.error),
    }


def _example(opinion: Opinion) -> Json:
    return {"pieces": sentence(opinion, _CELL_CHARACTERS), "label": opinion.verdict and opinion.verdict.label}


def _teaching(teaching: Teaching) -> Json:
    def shown(one: Progression) -> Json:
        word, meaning = OUTCOMES[one.outcome]
        return asdict(one) | {"word": word, "meaning": meaning}

    aspects = [{"name": name, **shown(one)} for name, one in teaching.by_aspect.items()]
    return {"aspects": aspects, "overall": shown(teaching.overall)}


def preview(workspace: Workspace, chosen: Chosen) -> Json:
    """Each column of the waiting exports, what it was taken for, and a few of its cells."""
    try:
        with workspace.exports(chosen, workspace.folder.waiting()) as file:
            first = list(islice(file, 50 * _PREVIEW_ROWS))
    except UnclearColumns as error:
        return {
            "columns": [_column(*one) for one in error.samples.items()],
            "notes": [],
            "fault": fault(error),
        }
    except InputError as error:
        return {"columns": [], "notes": [], "fault": fault(error)}
    rows = sorted(first, key=lambda row: not isinstance(row.review, dict))[:_PREVIEW_ROWS]
    roles = {file.columns.rating: "rating", file.columns.date: "date"} | dict.fromkeys(
        file.columns.texts, "text"
    )
    columns = [
        _column(name, (row.values.get(name) for row in rows), roles.get(name, ""))
        for name in dict.fromkeys([*file.columns.texts, *filter(None, roles), *file.columns.names])
        if name != SOURCE
    ]
    # The first note only says in words what the columns show.
    return {"columns": columns, "notes": list(map(for_a_person, file.notes[1:])), "fault": None}


def _column(name: str, cells: Iterable[object], role: str = "") -> Json:
    return {"name": name, "role": role, "cells": [as_text(cell)[:_CELL_CHARACTERS] for cell in cells]}


def behind(workspace: Workspace, figure_id: str, start: int) -> Json:
    """A page of the reviews behind a figure, with every correction since the report was drawn."""
    drawn = workspace.reporting.drawn
    if not drawn or figure_id not in drawn.figures:
        raise InputError("not_found", "That figure is no longer in the report.")
    findings, figure = drawn.report.findings, drawn.figures[figure_id]
    checking = workspace.reporting.checking()
    return {
        "title": figure.title,
        "aspect": figure.aspect,
        "count": figure.count,
        "reviews": [
            _review(opinion, findings.reviews, checking, figure.aspect)
            for opinion in findings.opinions(figure, start, start + REVIEWS_ON_PAGE)
        ],
    }


def queue(checking: Checking) -> Json:
    reviews = checking.reviews

    def shown(place: int, aspect: str | None = None) -> Json:
        verdict = reviews.aspects[aspect].verdicts.get(place) if aspect else None
        opinion = Opinion(place, reviews.all[place], verdict, False)
        return _review(opinion, reviews, checking, aspect, alone=bool(aspect))

    return counts(checking) | {
        "round": ROUND,
        "sample": [shown(place) for place in checking.sample()],
        "leastSure": [shown(*one) for one in checking.least_sure()],
    }


def counts(checking: Checking) -> Json:
    return {"measured": checking.measured, "corrected": checking.corrected}


def _review(
    opinion: Opinion, reviews: Reviews, checking: Checking, first: str | None, *, alone: bool = False
) -> Json:
    """Its verdicts begin with that on the aspect `first`, and go on with those that the model found."""
    place, review = opinion.place, opinion.review
    verdicts = [
        {
            "aspect": name,
            "said": verdict.label if (verdict := answers.verdicts.get(place)) else "not_mentioned",
            "evidence": [span.text for span in verdict.evidence] if verdict else [],
            "checked": checking.label(review, name),
        }
        for name, answers in reviews.aspects.items()
        if answers.asked[place] and (name == first or not alone)
    ]
    verdicts.sort(key=lambda one: (one["aspect"] != first, one["said"] == "not_mentioned"))
    rating, day = (column.values[place] if column else None for column in (reviews.ratings, reviews.dates))
    facts = [f"rated {rating:.3g}" if rating is not None else "", str(day or ""), f"row {review.row}"]
    return {
        "key": review.key,
        "pieces": excerpt(opinion, _REVIEW_CHARACTERS),
        "facts": " · ".join(filter(None, facts)),
        "verdicts": verdicts,
    }


def tried(analyzer: Analyzer, text: str, aspects: Sequence[Aspect], result: Result) -> Json:
    """With the call to /score that would give the same."""
    return {
        "request": {"text": text, "aspects": [aspect.to_json() for aspect in aspects]},
        "response": {"model": model_of(analyzer), "results": [result.to_dict()]},
        "warnings": [for_a_person(warning.message) for warning in result.warnings],
    }
