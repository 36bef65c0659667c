"""Tells whether a review is in the language that the model reads."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from threading import Lock
from typing import Any

from aspectlite.errors import InputError

ANY = "any"
ENGLISH = "en"
OTHER_LANGUAGE = "other_language"

# How far, in log-likelihood, another language must lead. Lower, and a few English words raise alarms.
_MARGIN = 15.0
_CHARACTERS_READ = 600
_NO_LANGUAGE = "zxx"
_WORD = re.compile(r"[^\W\d_]+")
_COMMONEST = 500  # a vocabulary's first pieces: "and", "too", "very"
_loading = Lock()

# A word's place in an English vocabulary that is sorted by frequency, if it is there whole.
Rank = Callable[[str], int | None]


def parse_language(language: object) -> str | None:
    if language is None:
        return None
    if not isinstance(language, str):
        raise InputError("wrong_type", f'"language" must be a string, not {type(language).__name__}.')
    code = language.strip().lower()
    if code not in (ANY, ENGLISH) and code not in _identifier().labels:
        raise InputError(
            "unknown_language",
            f'{language[:20]!a} is not a language code such as "en" or "de", nor "{ANY}".',
        )
    return code


def check_language(text: str, expected: Sequence[str], rank: Rank | None = None) -> None:
    """Raises if the text is clearly in none of the expected languages. With none expected, any will do."""
    if not expected or ANY in expected:
        return
    opening = text[:_CHARACTERS_READ].lower()
    words = _WORD.findall(opening)
    if not words or (
        rank and ENGLISH in expected and _opens_in_english(words, len(opening) / len(text), rank)
    ):
        return
    # Each word once, or "no no no no no" would be Spanish.
    ranked = _identifier().rank(" ".join(dict.fromkeys(words)))
    (best, score), scores = ranked[0], dict(ranked)
    if best != _NO_LANGUAGE and all(score - scores.get(code, score) > _MARGIN for code in expected):
        raise InputError(
            OTHER_LANGUAGE,
            f'The review seems to be in "{best}", but the model reads "{", ".join(expected)}". '
            f'Translate it, or set the language to "{ANY}".',
        )


def _opens_in_english(words: list[str], share_read: float, rank: Rank) -> bool:
    """Spares nearly every English review the identifier, which takes a second to load.

    The first third is enough, so that a translation may be followed by its original.
    """

    def count(some: list[str]) -> tuple[int, int, int]:
        """The different words, those that are English, and those that are among its commonest."""
        # Every language has short words that English has too.
        telling = {word for word in some if len(word) > 2 or not word.isascii()}
        ranks = [place for word in telling if (place := rank(word)) is not None]
        return len(telling), len(ranks), sum(place < _COMMONEST for place in ranks)

    different, known, common = count(words)
    if known >= 0.8 * different or (known >= 0.65 * different and common >= max(2, different / 4)):
        return True
    different, known, common = count(words[: max(5, round(len(words) / share_read / 3))])
    return known >= 0.85 * different and common > 0


def _identifier() -> Any:
    with _loading:  # threads that all meet a foreign review at once must not each load a copy
        return _load_identifier()


# CLD2 is ten times as fast and loads at once, but has no wheels for Linux on arm64 or the newest Python.
@cache
def _load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
