"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from aspectlite.aspects import Aspect
from aspectlite.files.aspect_lists import parse_aspect_text, read_aspects
from aspectlite.files.formats import FORMATS
from aspectlite.files.layouts import LAYOUTS
from aspectlite.files.reviews import ReadOptions
from aspectlite.text.language import parse_language

_FILE_ENDINGS = (".txt", ".json", ".csv")

model_option = click.option(
    "--model",
    metavar="FOLDER",
    help="A model folder, or s3://bucket/prefix.  [default: the model inside the package]",
)
layout_option = click.option(
    "--layout",
    type=click.Choice(LAYOUTS, case_sensitive=False),
    help="For a table: columns for each aspect, or a row for each verdict.  [default: wide with --aspects]",
)
language_option = click.option(
    "--language",
    callback=lambda _context, _parameter, code: parse_language(code),
    metavar="CODE",
    help='The model\'s language. Reviews in another are rejected, unless this is "any".  '
    "[default: the model's own]",
)
threads_option = click.option(
    "--threads", type=click.IntRange(min=1), help="Reviews to work on at once.  [default: one for each core]"
)


def split_names(values: tuple[str, ...]) -> list[str]:
    """The names in a repeatable option whose values are separated by commas."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def _aspects(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[Aspect]:
    aspects: list[Aspect] = []
    for value in values:
        # "price" stays a name even if a file has it, and a mistyped file name never becomes an aspect.
        if value.lstrip().startswith(("{", '["', "[{", "[ ", "[\n")):
            aspects += parse_aspect_text(value, "--aspects")
        elif value.lower().endswith(_FILE_ENDINGS) or (("." in value or "/" in value) and _exists(value)):
            aspects += read_aspects(value)
            aspects_files().append(Path(value))
        elif names := split_names((value,)):
            aspects += map(Aspect, names)
        elif value.strip():
            raise click.BadParameter("it names no aspect. Leave it out to have them found.")
    return aspects


def aspects_files() -> list[Path]:
    """The files that --aspects named, which no output may replace."""
    files: list[Path] = click.get_current_context().meta.setdefault("aspects_files", [])
    return files


def _exists(value: str) -> bool:
    try:
        return Path(value).exists() and not Path(value).is_dir()
    except OSError:  # a long list of names is too long for a path
        return False


# Gives the command `aspects: list[Aspect]`.
aspects_option_with = partial(
    click.option, "--aspects", multiple=True, metavar="A,B|JSON|FILE", callback=_aspects
)
aspects_option = aspects_option_with(
    help="The aspects to ask about, as names or as JSON, or a file of them.  [default: find them]"
)

_INPUT_OPTIONS = {
    "text_columns": click.option(
        "--text-column",
        "text_columns",
        multiple=True,
        metavar="NAME",
        help="A column with the reviews, or a part of them. May be repeated.  [default: the obvious ones]",
    ),
    "id_column": click.option("--id-column", metavar="NAME", help="The column of ids.  [default: id]"),
    "aspects_column": click.option(
        "--aspects-column", metavar="NAME", help="The column with a review's own aspects.  [default: aspects]"
    ),
    "format": click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The input's format.  [default: by its name or content]",
    ),
    "encoding": click.option(
        "--encoding", metavar="NAME", help="The input's encoding.  [default: UTF-8, UTF-16 or Windows-1252]"
    ),
    "sheet": click.option(
        "--sheet", metavar="NAME", help="The workbook's sheet.  [default: all with the reviews' columns]"
    ),
    "no_header": click.option("--no-header", is_flag=True, help="The first row is a review too."),
}


def input_options(*only: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds an option for each field of ReadOptions, or `only` for those named.

    The command receives them as one argument, `read_options`, to pass to `open_reviews`:

        @click.command()
        @input_options("text_columns", "format", "encoding", "sheet")
        def topics(file: str, read_options: ReadOptions) -> None: ...
    """
    names = only or tuple(field.name for field in fields(ReadOptions))

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gathered(*arguments: Any, **values: Any) -> None:
            read_options = ReadOptions(**{name: values.pop(name) for name in names})
            command(*arguments, read_options=read_options, **values)

        decorated: Callable[..., None] = gathered
        for name in reversed(names):
            decorated = _INPUT_OPTIONS[name](decorated)
        return decorated

    return decorate
