"""A text as the scorer reads it, token by token, for people who want to explain a surprise."""

from pathlib import Path
from typing import TypedDict

from aspectlite.text.words import first_visible
from aspectlite.tokenizer.build import build, open_folder
from aspectlite.tokenizer.core import Core, StrPath
from aspectlite.tokenizer.families import family_of


class TokenRow(TypedDict):
    token: str
    id: int
    start: int
    end: int


def token_rows(core: Core, text: str) -> list[TokenRow]:
    """The text's own tokens, without those that the layout adds. Offsets count code points."""
    skipped = first_visible(text)  # as in scoring/tokens.py, which says why
    encoding = core.encode(text[skipped:])
    tokens = zip(encoding.tokens, encoding.ids, encoding.offsets, strict=True)
    return [
        TokenRow(token=token, id=token_id, start=skipped + start, end=skipped + end)
        for token, token_id, (start, end) in tokens
    ]


def scoring_core(folder: StrPath) -> Core:
    """The tokenizer of a model folder or a tokenizer folder, with special tokens escaped as for scoring."""
    if (path := Path(folder, "tokenizer.json")).is_file():
        return Core.from_file(path, escape_special_tokens=True)
    config = open_folder(folder)
    core, _ = build(family_of(config), config)
    return Core(core.backend, escape_special_tokens=True)
