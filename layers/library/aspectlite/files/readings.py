"""How one table is to be read: what the user said, what was found, and the few lines that tell of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from aspectlite.files.columns import (
    ASPECTS_NAMES,
    ID_NAMES,
    ROLES,
    SOURCE,
    TEXT_NAMES,
    Columns,
    filled_cells,
    find_date,
    find_question,
    find_rating,
)
from aspectlite.files.formats import read_tables
from aspectlite.files.nesting import flattened
from aspectlite.files.ratings import read_ratings, top_of
from aspectlite.files.sources import Source
from aspectlite.files.table import Row, Table, plain
from aspectlite.files.texts import Texts, chosen_texts, find_texts

# In an app store's export, nine rows in ten may have no title, or no words at all.
JUDGED_ROWS = 1_000


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file. Whatever is not said is found from the file."""

    text_columns: Sequence[str] = ()
    id_column: str | None = None
    aspects_column: str | None = None
    format: str | None = None  # one of sources.FORMATS
    encoding: str | None = None
    sheet: str | None = None
    no_header: bool = False


@dataclass(frozen=True)
class Reading:
    source: Source
    table: Table
    columns: Columns
    texts: Texts
    is_open: bool = True
    renamed: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.source.name if self.table.sheet is None else f"{self.source.name}#{self.table.sheet}"

    @property
    def holds_results(self) -> bool:
        return "scored_with" in self.columns.names or {"row", "warnings", "error"} <= set(self.columns.names)

    def closed(self) -> "Reading":
        """Lets go of the file, which `rows` opens again."""
        return replace(self, table=replace(self.table, rows=iter(())), is_open=False)

    def respelt(self, spelling: dict[str, str]) -> "Reading":
        """With each column named as in the first table that had it. `spelling` learns the new ones."""
        renamed: dict[str, str] = {SOURCE: f"input_{SOURCE}"}
        for name in self.columns.names:
            usual = spelling.setdefault(plain(name), name)
            renamed.setdefault(name, name if usual in self.columns.names else usual)
        roles: dict[str, Any] = {
            role: renamed.get(column := getattr(self.columns, role), column) for role in ROLES
        }
        columns = self.columns._replace(names=tuple(renamed[name] for name in self.columns.names), **roles)
        texts = {renamed.get(name, name): heading for name, heading in self.columns.texts.items()}
        return replace(self, columns=columns.reading(texts), renamed=renamed)

    def rows(self, options: ReadOptions) -> Iterator[Row]:
        table = self.table
        if not self.is_open:
            [table] = _tables(self.source, replace(options, sheet=table.sheet, encoding=table.encoding))
        # Objects stay beside their fields, unless the review itself lies inside one.
        keeps_objects = "." not in self.columns.text
        for row in table:
            values = _with_dotted_names(row.values, keeps_objects) if table.nests else row.values
            if self.renamed:
                values = {self.renamed.get(name, name): cell for name, cell in values.items()}
            yield row._replace(values=values)


def readings_of(source: Source, options: ReadOptions) -> list[Reading]:
    return [_reading(source, table, options) for table in _tables(source, options)]


def _tables(source: Source, options: ReadOptions) -> list[Table]:
    return read_tables(
        source,
        names=(*options.text_columns, *TEXT_NAMES),
        format=options.format,
        encoding=options.encoding,
        sheet=options.sheet,
        no_header=options.no_header,
    )


def _reading(source: Source, table: Table, options: ReadOptions) -> Reading:
    if not table.columns:
        return Reading(source, table, Columns(), Texts({"text": ""}, {}, is_named=False))
    # Whoever feeds a pipe with JSON Lines or text may be waiting for the first answer.
    chosen = [*options.text_columns, *filter(None, (options.id_column, options.aspects_column))]
    is_live = source.is_pipe and not table.header_rows and all(map(table.find, ["text", *chosen]))
    first = list(islice(table, 1 if is_live else JUDGED_ROWS))
    table = replace(table, rows=chain(first, table.rows))
    sample = [row._replace(values=flattened(row.values)) for row in first] if table.nests else first
    flat = replace(table, columns=_keys(sample) or table.columns) if table.nests else table

    def column(option: str | None, usual: Sequence[str]) -> str | None:
        if option:
            return flat.require(option)
        return flat.find(*usual) or (usual[0] if table.is_json else None)  # JSON's later rows may have it

    id_column = column(options.id_column, ID_NAMES)
    aspects = (
        "aspects"
        if table.is_json and not options.aspects_column
        else column(options.aspects_column, ASPECTS_NAMES)
    )
    rating, date = find_rating(flat, sample), find_date(flat, sample)
    question = find_question(flat, sample)
    if options.text_columns:
        texts = chosen_texts(flat, options.text_columns)
    else:
        texts = find_texts(flat, sample, taken=(id_column, aspects, question, rating, date))
    columns = Columns(
        table.columns,
        id=id_column,
        aspects=aspects,
        question=None if question in texts.headings else question,
        rating=None if rating in texts.headings else rating,
        date=date,
        top=top_of(read_ratings(set(filled_cells(sample, rating or ""))).values()),
        aspects_give_way=bool(aspects) and not table.is_json and not options.aspects_column,
        file=source.name,
    ).reading(texts.headings)
    if table.nests and first:
        rows = (row._replace(values=_with_dotted_names(row.values, "." not in columns.text)) for row in first)
        columns = columns._replace(names=_keys(rows))
    return Reading(source, table, columns, texts)


def _keys(rows: Iterable[Row]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for row in rows for key in row.values))


def _with_dotted_names(values: dict[str, Any], keeps_objects: bool) -> dict[str, Any]:
    return values | flattened(values) if keeps_objects else flattened(values)


def describe(readings: Sequence[Reading], columns: Columns, skipped: Sequence[str]) -> tuple[str, ...]:
    """What was taken for what."""
    if not columns.names:
        return ()
    taken = [f"Reading reviews from {_listed(columns.texts)} (see --text-column)"]
    roles = {
        "questions": columns.question,
        "ratings": columns.rating,
        "dates": columns.date,
        "ids": columns.id,
    }
    taken += [
        f"{role} from {_listed([name])}" for role, name in roles.items() if name and name in columns.names
    ]
    if columns.aspects_give_way:
        taken.append(f'aspects from "{columns.aspects}" unless --aspects names them')
    reasons = {name: why for one in readings for name, why in one.texts.passed_over.items()}
    left = [
        f"{_listed([name])}{why and f' ({why})'}"
        for name, why in reasons.items()
        if name not in columns.texts
    ]
    left = left[:8] + ([f"{len(left) - 8} more columns"] if left[8:] else [])
    if further := max((one.table.header_rows[1:] for one in readings), key=len):
        left.append(f"row{'s' * (len(further) > 1)} {' and '.join(map(str, further))} (header)")
    if skipped:
        left.append(f"the file{'s' * (len(skipped) > 1)} {_listed(skipped)}")
    how = []
    if len(readings) > 1 or readings[0].table.sheet:
        how.append(f"Taking rows from {_listed([one.name for one in readings])}.")
    if encodings := dict.fromkeys(one.table.encoding for one in readings if one.table.encoding):
        how.append(f"The encoding is {' and '.join(encodings)} (see --encoding).")
    scales = {name: one.columns.top for one in readings if (name := one.columns.rating)}
    if apart := [name for name, top in scales.items() if top != columns.top and name != columns.rating]:
        how.append(f"The ratings in {_listed(apart)} are on another scale, so they stay apart.")
    how += (note for one in readings for note in one.table.notes)
    lines = [
        f"{', '.join(taken)}.",
        f"Not read as reviews: {', '.join(left)}." if left else "",
        " ".join(how),
    ]
    return tuple(filter(None, lines))


def _listed(names: Iterable[str]) -> str:
    quoted = [f'"{name[:60]}{"..." * (len(name) > 60)}"' for name in names]
    return ", ".join(quoted[:8]) + (f" and {len(quoted) - 8:,} more" if quoted[8:] else "")
