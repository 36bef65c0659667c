"""Labelled reviews, as `evaluate` and `train` read them. docs/evaluating.md describes the formats."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from pathlib import Path
from typing import Any

from aspectlite.aspects import parse_aspects
from aspectlite.errors import InputError
from aspectlite.files.columns import TEXT_NAMES
from aspectlite.files.formats import open_table
from aspectlite.files.table import Row, Table, is_blank, plain
from aspectlite.request import parse_text
from aspectlite.results import SENTIMENTS

LABELS = (*SENTIMENTS, "not_mentioned")
CONFLICT = "conflict"

_SPELLINGS = {plain(label): label for label in (*LABELS, CONFLICT)} | {"mixed": CONFLICT}
_LABEL_COLUMNS = ("label", "sentiment", "polarity", "verdict")

Places = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Term:
    start: int
    end: int
    label: str
    opinions: Places = ()


@dataclass(frozen=True)
class Labelled:
    text: str
    aspects: Mapping[str, str] = field(default_factory=dict)  # each name's label
    terms: tuple[Term, ...] | None = None  # None where nobody looked for terms
    evidence: Mapping[str, Places] = field(default_factory=dict)  # for some of the names
    row: int = field(default=0, compare=False)  # where it stood in its file

    @property
    def marks_evidence(self) -> bool:
        return any(self.evidence.values()) or any(term.opinions for term in self.terms or ())


def read_labelled(
    path: Path,
    skip: Callable[[str], None] | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> list[Labelled]:
    """With `skip`, a faulty row is left out and told to it. Without, it raises."""
    with open_table(path, names=TEXT_NAMES, encoding=encoding, sheet=sheet) as table:
        nested = not table.columns or (table.is_json and not table.find("aspect"))
        return parse_labelled(table if nested else _nested_rows(table), path, skip)


def parse_labelled(
    rows: Iterable[Row], source: Path, skip: Callable[[str], None] | None = None
) -> list[Labelled]:
    rows = list(rows)
    # A row lists only the categories that it mentions, so the others are known from the whole file.
    categories = list(dict.fromkeys(name for row in rows for name in _category_names(row.values)))
    labelled, faults = [], []
    for row in rows:
        try:
            labelled.append(_parse_row(row, categories))
        except InputError as error:
            faults.append(f"{source}, row {row.number}: {error}")
        except (KeyError, TypeError, AttributeError) as error:
            faults.append(f"{source}, row {row.number}: a field is missing or malformed ({error!r}).")
    # So many faults are no slips, and the rest of the file would mislead.
    if faults and (skip is None or 5 * len(faults) > len(rows)):
        raise InputError("invalid_labels", f"{faults[0]} {len(faults):,} of {len(rows):,} rows have a fault.")
    if not labelled:
        raise InputError("invalid_labels", f"{source} holds no labelled reviews.")
    if skip:
        for fault in faults:
            skip(fault)
    return labelled


def _nested_rows(table: Table) -> Iterable[Row]:
    """A spreadsheet's rows of text, aspect and label. One that nobody has labelled yet is left out."""
    text = table.find(*TEXT_NAMES) or table.require("text")
    aspect = table.find("aspect", "aspects", "category", "topic") or table.require("aspect")
    label = table.find(*_LABEL_COLUMNS) or table.require("label")
    for row in table:
        if row.error or not is_blank(row.values.get(label)):
            review, name = (
                "" if is_blank(cell) else str(cell) for cell in map(row.values.get, (text, aspect))
            )
            yield row._replace(values={"text": review, "aspects": {name.strip(): row.values.get(label)}})


def _category_names(row: Mapping[str, Any]) -> list[str]:
    match row.get("categories"):
        case [*entries]:
            names = (entry.get("category") for entry in entries if isinstance(entry, Mapping))
            return [name for name in names if isinstance(name, str) and name.strip()]
    return []


def _parse_label(value: object) -> str:
    if label := _SPELLINGS.get(plain(str(value))):
        return label
    raise InputError("invalid_labels", f"the label {value!r:.40} is none of {', '.join(LABELS)} or mixed.")


def _parse_row(numbered: Row, categories: Sequence[str]) -> Labelled:
    if numbered.error:
        raise numbered.error
    row = numbered.values
    text = parse_text(row["text"])
    if not row.keys() & {"aspects", "terms", "categories"}:
        raise InputError("invalid_labels", 'it needs "aspects", "terms" or "categories".')
    aspects = {}
    if "categories" in row:
        unknown = row.get("unlabelled_categories", ())
        aspects = {name: "not_mentioned" for name in categories if name not in unknown}
        aspects |= {entry["category"]: _parse_label(entry["label"]) for entry in row["categories"]}
    if not isinstance(row.get("aspects", {}), Mapping):
        raise InputError("invalid_labels", '"aspects" must give each name its label: {"price": "negative"}.')
    aspects |= {name: _parse_label(label) for name, label in row.get("aspects", {}).items()}
    parse_aspects(list(aspects))
    terms = tuple(_parse_term(term, text) for term in row["terms"]) if "terms" in row else None
    evidence = {name: _parse_places(places, text) for name, places in row.get("evidence", {}).items()}
    if not evidence.keys() <= aspects.keys():
        raise InputError("invalid_labels", '"evidence" has a name that "aspects" lacks. Give it a label.')
    return Labelled(text, aspects, terms, evidence, numbered.number)


def _parse_term(term: Mapping[str, Any], text: str) -> Term:
    start, end, label = term["start"], term["end"], _parse_label(term["label"])
    if not 0 <= start < end <= len(text) or text[start:end] != term.get("term", text[start:end]):
        raise InputError("invalid_labels", f'the term at {start} to {end} is not what "text" holds there.')
    if label == "not_mentioned":
        raise InputError("invalid_labels", "a term is in the text, so it cannot be not_mentioned.")
    return Term(start, end, label, _parse_places(term.get("opinions", ()), text))


def _parse_places(places: Iterable[Mapping[str, Any]], text: str) -> Places:
    parsed = tuple((index(place["start"]), index(place["end"])) for place in places)
    for start, end in parsed:
        if not 0 <= start < end <= len(text):
            raise InputError("invalid_labels", f'the words at {start} to {end} are not within "text".')
    return parsed
