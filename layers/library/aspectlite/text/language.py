"""Warns of reviews that are not in the model's language."""

from dataclasses import replace
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from aspectlite.errors import InputError
from aspectlite.results import Notice, Result

ANY = "any"

# How far, in log-likelihood, another language must lead. Lower, and a few English words raise alarms.
_MARGIN = 15.0
_CHARACTERS_READ = 600
_NO_LANGUAGE = "zxx"


# CLD2 is ten times as fast and loads at once, but has no wheels for Linux on arm64 or the newest Python.
@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def check_language(language: str) -> None:
    if language not in (ANY, "en") and language not in _identifier().labels:
        raise InputError(
            "unknown_language", f'{language!a} is not a language code such as "en" or "de", nor "{ANY}".'
        )


def other_language(text: str, expected: str = "en") -> str | None:
    """The code of the text's language, if that is clearly not the expected one."""
    ranked = _identifier().rank(text[:_CHARACTERS_READ].lower())
    best, score = ranked[0]
    return best if best != _NO_LANGUAGE and score - dict(ranked)[expected] > _MARGIN else None


def with_language_warning(result: Result, text: str, expected: str) -> Result:
    if expected == ANY or result.error or not (found := other_language(text, expected)):
        return result
    message = f'The review seems to be in "{found}", but the model reads "{expected}". Translate it first.'
    return replace(result, warnings=(*result.warnings, Notice("other_language", message)))
