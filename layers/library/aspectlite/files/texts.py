"""Decides which columns of a table hold the review, and under which headings."""

from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from aspectlite.files import cells, headers
from aspectlite.files.columns import TEXT_NAMES, UnclearColumns, filled_cells
from aspectlite.files.table import Row, Table, plain
from aspectlite.files.wordy import CHOICES, Wordy, wordy_columns


class Texts(NamedTuple):
    headings: dict[str, str]  # each column to read, in the order of reading
    passed_over: dict[str, str]  # each column that might have been, and what it holds instead
    is_named: bool = True  # its header says so, and not only its cells


def chosen_texts(table: Table, names: Sequence[str]) -> Texts:
    return Texts(_headings(table, list(dict.fromkeys(map(table.require, names)))), {})


def find_texts(table: Table, sample: Sequence[Row], taken: Collection[str | None] = ()) -> Texts:
    """The columns in which customers speak: by their names where those tell, else by their cells."""
    wordy = wordy_columns(table, sample, taken)
    labels = [one.label for one in wordy if one.said]
    objections = {one.name: one.objection(labels) or "" for one in wordy}
    speaking = [one for one in wordy if not objections[one.name]]
    parts = _named_parts(speaking, table)
    # With nothing else to go by, repeats are no objection.
    if not any(one.said for one in parts) and not any(one.role == "loose" and one.said for one in speaking):
        parts += [one for one in wordy if one.is_invited and objections[one.name] == CHOICES]
    is_named = bool(parts)
    if not any(one.role == "body" for one in parts):
        parts += _unnamed_body([one for one in speaking if one not in parts], parts, table)
    names = [one.name for one in parts] or [_last_resort(table, wordy, sample)]
    if not is_named and len(table.header_rows) == 1 and sample:
        _check_header(names[0], table, sample)
    names.sort(
        key=lambda name: (headers.reading_order(table.label(name)), [*table.columns, name].index(name))
    )
    notable = [
        one.name for one in wordy if one.said and (one.role or one.is_opinion) and one.name not in names
    ]
    return Texts(_headings(table, names), {name: objections[name] for name in notable}, is_named)


def _named_parts(speaking: list[Wordy], table: Table) -> list[Wordy]:
    asked = [one for one in speaking if one.is_invited or (one.role == "question" and one.said)]
    bodies = [one for one in speaking if one.role == "body"]
    if exact := [one for one in bodies if plain(one.name) == "text"]:
        bodies = exact[:1]
    else:
        # "Feedback" may hold a word such as "Positive", and "Review" only the other columns joined.
        if any(one.said for one in asked) or any(one.is_opinion for one in speaking):
            bodies = [one for one in bodies if one.mean_words > 1 or not _are_labels(one, speaking)]
        bodies = [one for one in _one_body(bodies, table) if len(asked) < 2 or not one.echoes(*asked)]
    topics = [one.label for one in asked if one.role == "topic"]
    paired = [one for one in speaking if headers.is_title_of(one.label, topics)]
    others = (*_titles([one for one in speaking if one.role == "title"], bodies), *paired, *asked)
    return bodies + [one for one in others if not (bodies and one.echoes(*bodies))]


def _are_labels(column: Wordy, speaking: list[Wordy]) -> bool:
    return bool(column.said) and (cells.are_choices(column.said) or any(one.is_opinion for one in speaking))


def _one_body(bodies: list[Wordy], table: Table) -> list[Wordy]:
    bodies = _preferring(
        _in_one_language(bodies),
        lambda one: one.said,
        lambda one: one.mean_words > 1,
        lambda one: not cells.are_replies(one.said),
        lambda one: not cells.are_choices(one.said),
        # Beside "Review content", a "Comment" is on the review.
        lambda one: "review" in headers.words(one.label) and len(headers.words(one.label)) > 1,
        lambda one: one.mean_words > 2,
    )
    return _the_only(bodies, table)


def _titles(titles: list[Wordy], bodies: list[Wordy]) -> list[Wordy]:
    """A bare "Title" is the product's if it stands beside "Summary", or holds names and has no "Body"."""
    titles = _preferring(_in_one_language(titles), lambda one: plain(one.label) != "title")
    if any({"body", "content"} & set(headers.words(body.label)) for body in bodies):
        return titles
    return [one for one in titles if plain(one.label) != "title" or not cells.are_names(one.said)]


def _in_one_language(columns: list[Wordy]) -> list[Wordy]:
    """A translation in place of its original, if no row lacks it."""
    fullest = max((len(one.said) for one in columns), default=0)
    return _preferring(
        columns,
        lambda one: headers.is_translation(one.label) and len(one.said) == fullest > 0,
        lambda one: not headers.is_translation(one.label),
        lambda one: "original" not in headers.words(one.label),
    )


def _preferring(columns: list[Wordy], *wishes: Callable[[Wordy], object]) -> list[Wordy]:
    for wish in wishes:
        columns = list(filter(wish, columns)) or columns
    return columns


def _unnamed_body(others: list[Wordy], parts: list[Wordy], table: Table) -> list[Wordy]:
    loose = [one for one in others if one.role == "loose" and one.mean_words > 1]
    if any(one.role != "title" and one.said for one in parts):
        return [one for one in loose if one.is_opinion]
    return _the_only([one for one in others if one.is_opinion] or loose, table)


def _the_only(columns: list[Wordy], table: Table) -> list[Wordy]:
    """The wordiest, if the others only repeat it."""
    columns = sorted(columns, key=lambda one: -one.mean_words)
    if rivals := [one for one in columns[1:] if one.said and not one.echoes(columns[0])]:
        raise _unclear("Which of these hold the reviews?", [columns[0], *rivals], table)
    return columns[:1]


def _last_resort(table: Table, wordy: list[Wordy], sample: Sequence[Row]) -> str:
    # With no rows there is nothing to get wrong. In JSON with a misspelt key, each row gets its own error.
    keys = set(map(plain, table.columns)) - {"id", "aspects"}
    if not sample or (table.is_json and (not keys or get_close_matches("text", keys, cutoff=0.75))):
        return "text"
    filled = [one for one in wordy if one.said and one.role != "reply"]
    if len(prose := [one for one in filled if one.is_prose]) == 1:
        return prose[0].name
    match filled:
        case [only] if len(table.columns) == 1 or (only.mean_words > 1 and not headers.is_fact(only.label)):
            return only.name
        case [] if named := table.find(*TEXT_NAMES):
            return named
    everything = [Wordy(name, name, filled_cells(sample, name)) for name in table.columns]
    raise _unclear("Which column holds the reviews?", filled or everything, table)


def _check_header(name: str, table: Table, sample: Sequence[Row]) -> None:
    """Nothing but its words tells a header from a first review."""
    is_one_word = name.rstrip(".!").isalpha() and len(headers.words(name)) < 2
    is_code = " " not in name and not (is_one_word and len(table.columns) == 1)
    if not (is_code or name.endswith(":") or any(map(headers.is_known, table.columns))):
        question = f'Is "{name[:60]}" a header, or the first review? If it is a review, give --no-header.'
        raise _unclear(question, [Wordy(name, name, filled_cells(sample, name))], table)


def _unclear(question: str, columns: Sequence[Wordy], table: Table) -> UnclearColumns:
    shown = "; ".join(f'"{one.name[:60]}" holds "{"".join(one.said[:1])[:50]}"' for one in columns[:12])
    message = f"{question} Name each column of reviews with --text-column. {shown}. {table.listing()}"
    error = UnclearColumns("no_text_column", message)
    error.holds_reviews = sum(one.is_opinion or one.role == "body" for one in columns) > 1
    error.samples = {one.name: one.said[:3] for one in columns}
    return error


def _headings(table: Table, names: Sequence[str]) -> dict[str, str]:
    # Alone, "Product review" is just the review. Beside "Delivery review", it says what it is about.
    is_body = len(names) == 1 and headers.role(table.label(names[0])) == "topic"
    return {name: "" if is_body else headers.heading_of(table.label(name)) for name in names}
