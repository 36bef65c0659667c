"""Hides e-mail addresses and phone numbers in text that will be passed around."""

import re

_EMAIL = r"(?<![\w.+%-])[\w.+%-]{1,64} ?[@＠][\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
# Seven digits or more, as people space them. That takes in card and order numbers too, which is no loss.
_NUMBER = r"(?<![\d$£€])\+?\(?\d(?:[ \u00a0]?[-–./()]{0,2}[ \u00a0]?\d){6,}"
_PRIVATE = re.compile(f"{_EMAIL}|{_NUMBER}")
_DAY = r"(?:19|20)\d\d([-./])\d\d?\1\d\d?|\d\d?([-./])\d\d?\2(?:19|20)\d\d"
# A date and perhaps its hour, a run of years, a round sum, or a version.
_YEAR, _SUM, _VERSION = r"(?:19|20)\d\d", r"\d{1,3}(?:[ .]000){2,}", r"\d\d?\.\d\d?\.[\d.]{1,5}"
_HARMLESS = re.compile(rf"(?:{_DAY})(?: \d\d?)?|{_YEAR} ?[-–/] ?{_YEAR}|{_SUM}|{_VERSION}")


def masked(text: str) -> str:
    """Of the same length, so that offsets still hold."""
    return _PRIVATE.sub(
        lambda found: found[0] if _HARMLESS.fullmatch(found[0]) else "•" * len(found[0]), text
    )
