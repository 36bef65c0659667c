"""transformers' tokenizer interface, for code that changes only its import."""

import json
import warnings
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from aspectlite.tokenizer.batch import BatchEncoding, check_tensor_type, to_array
from aspectlite.tokenizer.build import build, open_folder
from aspectlite.tokenizer.core import Padding, StrPath, Truncation
from aspectlite.tokenizer.families import Family, family_of
from aspectlite.tokenizer.files import MAX_REAL_LIMIT, NO_LIMIT, ROLES, Config
from aspectlite.tokenizer.vocabulary import Vocabulary

# Attributes that a caller may pass when loading, or set later, and that are saved.
_SETTINGS = (
    "clean_up_tokenization_spaces",
    "extra_special_tokens",
    "model_input_names",
    "model_max_length",
    "padding_side",
    "split_special_tokens",
    "truncation_side",
)
_SIDES = ("right", "left")
_PADDINGS = (False, True, "do_not_pad", "longest", "max_length")
_TRUNCATIONS = (None, False, True, "do_not_truncate", "longest_first", "only_first", "only_second")


class AutoTokenizer(Vocabulary):
    """Load one with `AutoTokenizer.from_pretrained(folder)`, and call it as you would transformers'."""

    is_fast = True
    pad_token_type_id = 0
    # None leaves the choice to the folder.
    _family: ClassVar[Family | None] = None

    def __init__(self, family: Family, config: Config, options: Config) -> None:
        supported = {*_SETTINGS, *ROLES, *family.defaults, "additional_special_tokens"}
        if unknown := options.keys() - supported:
            raise TypeError(f"{min(unknown)!r} is not supported. Supported: {', '.join(sorted(supported))}.")
        core, config = build(family, config | options)
        super().__init__(core, config)
        self._saved = {"tokenizer_class": family.class_name} | {key: config[key] for key in family.defaults}
        self.name_or_path: str = config.get("name_or_path", "")
        self.model_input_names: list[str] = list(config["model_input_names"])
        self.model_max_length = int(min(config.get("model_max_length") or NO_LIMIT, NO_LIMIT))
        self.padding_side: str = _one_of("padding_side", config.get("padding_side", "right"), _SIDES)
        self.truncation_side: str = _one_of("truncation_side", config.get("truncation_side", "right"), _SIDES)
        self.split_special_tokens = bool(config.get("split_special_tokens"))

    @classmethod
    def from_pretrained(
        cls,
        pretrained_model_name_or_path: StrPath,
        *,
        use_fast: bool = True,
        local_files_only: bool = True,
        trust_remote_code: bool | None = False,
        **options: Any,
    ) -> Self:
        """Load a local folder. Options such as `add_prefix_space` replace those of its config."""
        _one_of("use_fast", use_fast, (True,))
        _one_of("local_files_only", local_files_only, (True, False))  # Allowed to download, it need not.
        _one_of("trust_remote_code", trust_remote_code, (False, None))
        config = open_folder(pretrained_model_name_or_path)
        # The subclasses' constructors take files, not a config.
        tokenizer = cls.__new__(cls)
        AutoTokenizer.__init__(tokenizer, cls._family or family_of(config), config, options)
        return tokenizer

    def save_pretrained(self, save_directory: StrPath) -> tuple[str, str]:
        """Write a folder that both this class and transformers load."""
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        config = self._saved | {name: getattr(self, name) for name in _SETTINGS} | self.special_tokens_map
        # With this list present, files that an older save left in the folder cannot override the config.
        added = self._core.backend.get_added_tokens_decoder()
        config["added_tokens_decoder"] = {i: added[i].__getstate__() for i in sorted(added)}
        config_file, tokenizer_file = folder / "tokenizer_config.json", folder / "tokenizer.json"
        config_file.write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
        self._core.backend.save(str(tokenizer_file))
        return str(config_file), str(tokenizer_file)

    @property
    def max_len_single_sentence(self) -> int:
        return self.model_max_length - self.num_special_tokens_to_add(pair=False)

    @property
    def max_len_sentences_pair(self) -> int:
        return self.model_max_length - self.num_special_tokens_to_add(pair=True)

    def __call__(
        self,
        text: Any,
        text_pair: Any = None,
        *,
        add_special_tokens: bool = True,
        padding: bool | str = False,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        split_special_tokens: bool | None = None,
        return_tensors: str | None = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Encode a text or a pair, or a batch of either."""
        check_tensor_type(return_tensors)
        inputs, batched = _as_batch(text, text_pair, is_split_into_words)
        cut, fill = self._lengths(padding, truncation, max_length, stride, pad_to_multiple_of, padding_side)
        if verbose and (unused := _unused_length(padding, max_length, cut, fill)):
            warnings.warn(unused, stacklevel=2)
        if split_special_tokens is None:
            split_special_tokens = self.split_special_tokens
        encode = partial(
            self._core.encode_batch,
            inputs,
            add_special_tokens=add_special_tokens,
            truncation=cut,
            padding=fill,
            is_split_into_words=is_split_into_words,
            split_special_tokens=split_special_tokens,
        )
        # Callers who feed a model seldom ask where its tokens stand, so that is worked out if they do.
        align = (
            not return_tensors or return_offsets_mapping or return_overflowing_tokens or is_split_into_words
        )
        encodings = encode(align=align)
        if return_overflowing_tokens:
            windows = [[encoding, *encoding.overflowing] for encoding in encodings]
            encodings = [window for group in windows for window in group]

        fields = [
            ("input_ids", "ids", True),
            ("token_type_ids", "type_ids", return_token_type_ids),
            ("attention_mask", "attention_mask", return_attention_mask),
            ("special_tokens_mask", "special_tokens_mask", return_special_tokens_mask),
            ("offset_mapping", "offsets", return_offsets_mapping),
        ]
        data: dict[str, Any] = {
            name: [getattr(encoding, attribute) for encoding in encodings]
            for name, attribute, wanted in fields
            if wanted or (wanted is None and name in self.model_input_names)
        }
        if not (batched or return_tensors or return_overflowing_tokens):
            data = {name: rows[0] for name, rows in data.items()}
        if return_length:
            data["length"] = [len(encoding) for encoding in encodings]
        if return_overflowing_tokens:
            data["overflow_to_sample_mapping"] = [i for i, group in enumerate(windows) for _ in group]
        if return_tensors:
            data = {name: to_array(rows) for name, rows in data.items()}
        return BatchEncoding(data, encodings if align else encode)

    def encode(
        self, text: Any, text_pair: Any = None, add_special_tokens: bool = True, **options: Any
    ) -> Any:
        return self(text, text_pair, add_special_tokens=add_special_tokens, **options)["input_ids"]

    def tokenize(
        self, text: Any, pair: Any = None, add_special_tokens: bool = False, **options: Any
    ) -> list[str]:
        return self(text, pair, add_special_tokens=add_special_tokens, **options).tokens()

    def _lengths(
        self,
        padding: bool | str,
        truncation: bool | str | None,
        max_length: int | None,
        stride: int,
        multiple: int | None,
        side: str | None,
    ) -> tuple[Truncation | None, Padding | None]:
        """What a call's options mean, by transformers' rules."""
        _one_of("padding", padding, _PADDINGS)
        _one_of("truncation", truncation, _TRUNCATIONS)
        side = _one_of("padding_side", side or self.padding_side, _SIDES)
        for name, number in ("max_length", max_length), ("stride", stride), ("pad_to_multiple_of", multiple):
            if number is not None and not (hasattr(number, "__index__") and number >= 0):
                raise ValueError(f"{name} must be a whole number, 0 or more, not {number!r}.")
        if truncation is None and max_length is not None and padding is False:
            truncation = True
        if max_length is None and self.model_max_length <= MAX_REAL_LIMIT:
            max_length = self.model_max_length

        cut = None
        if truncation and truncation != "do_not_truncate" and max_length is not None:
            strategy = truncation if isinstance(truncation, str) else "longest_first"
            cut = Truncation(max_length, strategy, stride, self.truncation_side)
        if padding in (False, "do_not_pad") or (padding == "max_length" and max_length is None):
            return cut, None
        if self.pad_token is None:
            raise ValueError("This tokenizer has no pad_token. Set one, or pass it to from_pretrained.")
        if cut and multiple and cut.max_length % multiple:
            raise ValueError(f"max_length {cut.max_length} is no multiple of pad_to_multiple_of {multiple}.")
        length = max_length if padding == "max_length" else None
        return cut, Padding(self.pad_token, self.pad_token_id, length, side, multiple)


def _one_of(name: str, value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise ValueError(f"{name}={value!r} is not supported. Use {' or '.join(map(repr, choices))}.")
    return value


def _unused_length(
    padding: bool | str, max_length: int | None, cut: Truncation | None, fill: Padding | None
) -> str | None:
    """Calls that work in transformers though an option has no effect. They work here, but not silently."""
    if padding == "max_length" and fill is None:
        return "padding='max_length' has no effect: the model states no limit, so pass max_length."
    if padding != "max_length" and max_length is not None and cut is None:
        return "max_length has no effect without truncation=True or padding='max_length'."
    return None


def _as_batch(text: Any, text_pair: Any, is_split_into_words: bool) -> tuple[list[Any], bool]:
    """The backend's inputs, and whether the caller gave a batch."""
    for name, value in ("text", text), ("text_pair", "" if text_pair is None else text_pair):
        if not isinstance(value, str | list | tuple):
            raise ValueError(f"{name} must be a str or a list of them, not {type(value).__name__}.")
    batched = not isinstance(text, str)
    if is_split_into_words:
        batched = batched and bool(text) and not isinstance(text[0], str)
    if not batched:
        return [(text, text_pair) if text_pair else text], False
    if text_pair is None:
        return list(text), True
    if isinstance(text_pair, str):
        raise TypeError("With a batch of texts, text_pair must be a list of the same length.")
    if len(text_pair) != len(text):
        raise ValueError(f"text has {len(text)} items, but text_pair has {len(text_pair)}.")
    return list(zip(text, text_pair, strict=True)), True
