"""The files that Hugging Face saves beside a tokenizer.json, or in its place."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tokenizers import AddedToken

from aspectlite.tokenizer.core import StrPath

# A tokenizer's settings under transformers' names, with the paths of its files.
Config = dict[str, Any]

ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
CONFIG_FILES = ("tokenizer_config.json", "special_tokens_map.json")

# What transformers stores as the length limit of a model that has none.
NO_LIMIT = int(1e30)
MAX_REAL_LIMIT = 2**62  # a longer one is a placeholder too: 10**30 is a little less than int(1e30)


def read_config(folder: Path) -> Config:
    """Everything that a folder says about its tokenizer, merged in transformers' order of precedence."""
    config, special_tokens = (_read_json(folder / name) for name in CONFIG_FILES)
    if "added_tokens_decoder" in config:
        config = special_tokens | config
    else:
        config |= special_tokens
        added = _read_json(folder / "added_tokens.json")
        config["added_tokens_decoder"] = {token_id: token for token, token_id in added.items()}

    model = _read_json(folder / "config.json")
    config["model_type"] = model.get("model_type")
    config["tokenizer_class"] = config.get("tokenizer_class") or model.get("tokenizer_class")
    config["model_max_length"] = config.get("model_max_length") or config.get("max_len")
    config["tokenizer_file"] = _first_file(folder, "tokenizer.json")
    config["vocab_file"] = _first_file(folder, "vocab.txt", "vocab.json")
    config["merges_file"] = _first_file(folder, "merges.txt")
    config["name_or_path"] = str(folder)
    return config


def spelling(entry: str | AddedToken | Mapping[str, Any] | None) -> str | None:
    """A config gives a token as a string, or as an object with a `content`."""
    if isinstance(entry, Mapping):
        return entry.get("content")
    return None if entry is None else str(entry)


def added_token(entry: str | AddedToken | Mapping[str, Any], *, special: bool) -> AddedToken:
    """A token for the backend. It is special if the entry or the caller says so."""
    if isinstance(entry, str):
        return AddedToken(entry, special=special, normalized=not special)
    state = entry.__getstate__() if isinstance(entry, AddedToken) else entry
    flags = {flag: state[flag] for flag in ("single_word", "lstrip", "rstrip", "normalized") if flag in state}
    return AddedToken(state["content"], special=special or state.get("special", False), **flags)


def extra_special_tokens(config: Config) -> list[Any]:
    extra = config.get("extra_special_tokens") or config.get("additional_special_tokens") or []
    return list(extra.values() if isinstance(extra, Mapping) else extra)


def read_vocab(path: StrPath) -> dict[str, int]:
    """A vocab.txt, in which a token's id is its line number."""
    lines = _read_text(Path(path)).rstrip("\n").split("\n")
    vocab: dict[str, int] = {}
    for line_number, line in enumerate(lines):
        token = line.rstrip()
        if token in vocab:
            # The last repeat wins. An earlier one keeps its id under a name that no line can have,
            # for the backend numbers new tokens from the count of entries.
            vocab[f"{token}\n{vocab[token]}"] = vocab[token]
        vocab[token] = line_number
    return vocab


def write_vocab(vocab: Mapping[str, int], path: Path) -> tuple[str]:
    lines = {token_id: token.partition("\n")[0] for token, token_id in vocab.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(f"{lines.get(token_id, '')}\n" for token_id in range(max(lines) + 1))
    path.write_text(text, encoding="utf-8", newline="\n")
    return (str(path),)


def read_byte_pairs(vocab_file: Path, merges_file: Path) -> tuple[dict[str, int], list[tuple[str, str]]]:
    lines = [line.strip() for line in _read_text(merges_file).split("\n")]
    merges = [line.partition(" ")[::2] for line in lines if line and not line.startswith("#version")]
    return _read_json(vocab_file), merges


def _first_file(folder: Path, *names: str) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} must be saved as UTF-8: {error}") from error


def _read_json(path: Path) -> dict[str, Any]:
    """The object in a file; an empty one if there is no such file."""
    if not path.is_file():
        return {}
    try:
        content = json.loads(_read_text(path))
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold a JSON object.")
    return content
