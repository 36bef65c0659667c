"""Labelled reviews, as `evaluate`, `teach` and `train` read them. docs/evaluating.md has the formats."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import index
from pathlib import Path
from typing import Any

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.errors import InputError
from aspectlite.files.columns import TEXT_NAMES
from aspectlite.files.formats import open_table
from aspectlite.files.table import Row, Table, is_blank, plain
from aspectlite.request import Part, parse_text
from aspectlite.results import SENTIMENTS
from aspectlite.text.words import name_key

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
    parts: tuple[Part, ...] = ()  # of a review in several columns
    meanings: Mapping[str, Aspect] = field(default_factory=dict)  # for names that have a definition
    is_random: bool = False  # whether it was drawn to measure the model

    @property
    def content(self) -> str | tuple[Part, ...]:
        """Equal for two reviews that the model reads alike."""
        return self.parts or self.text

    def aspect(self, name: str) -> Aspect:
        return self.meanings.get(name) or Aspect(name)

    def narrowed(self, aspects: Iterable[Aspect]) -> "Labelled":
        """With the labels of these aspects alone. A bare name keeps the definition that it had."""
        spelt = {name_key(name): name for name in self.aspects}
        kept = {name: aspect for aspect in aspects if (name := spelt.get(name_key(aspect.name)))}
        return replace(
            self,
            aspects={aspect.name: self.aspects[name] for name, aspect in kept.items()},
            evidence={
                aspect.name: self.evidence[name] for name, aspect in kept.items() if name in self.evidence
            },
            meanings={
                aspect.name: replace(self.meanings[name], name=aspect.name) if is_bare else aspect
                for name, aspect in kept.items()
                if not (is_bare := aspect == Aspect(aspect.name)) or name in self.meanings
            },
        )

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
    """A spreadsheet's rows of text, aspect and label, or of text and a column for each aspect.

    One that nobody has labelled yet is left out.
    """
    text = table.find(*TEXT_NAMES) or table.require("text")
    aspect = table.find("aspect", "aspects", "category", "topic")
    label = table.find(*_LABEL_COLUMNS)
    wide = {found[1]: name for name in table.columns if (found := re.fullmatch(r"(?i)(.+)[ _-]label", name))}
    if is_long := not wide or bool(aspect and (label or len(wide) == 1)):
        aspect, label = aspect or table.require("aspect"), label or table.require("label")

    def cell(row: Row, column: str | None) -> str:
        return "" if is_blank(value := row.values.get(column or "")) else str(value)

    for row in table:
        columns = {cell(row, aspect).strip(): label} if is_long else wide
        labels = {name: cell(row, column) for name, column in columns.items() if cell(row, column)}
        if row.error or labels:
            yield row._replace(values={"text": cell(row, text), "aspects": labels})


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
