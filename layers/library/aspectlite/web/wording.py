"""Rewords what the library tells a program or a terminal, for a person at the page."""

import re

from aspectlite.aspects import MAX_ASPECTS
from aspectlite.request import MAX_TEXT_CHARACTERS

_BY_CODE = {
    "empty_text": "The review is empty. Type or paste one.",
    "text_too_long": f"The review is too long. It may have {MAX_TEXT_CHARACTERS:,} characters.",
    "invalid_unicode": "The text holds half an emoji, or some other broken character. Delete it.",
    "empty_aspect": "An aspect needs a name.",
    "aspect_too_long": "An aspect is too long. Keep its name short, and its description under 40 words.",
    "too_many_aspects": f"That is too many aspects. A list may have {MAX_ASPECTS}.",
    "too_many_mentions": "The review names its aspects too many times. Try a part of it.",
    "other_language": "The review is not in the language that this model reads. Translate it first.",
    "cannot_discover": "This model cannot find aspects by itself. Name some.",
    "no_text_column": "Which columns hold the reviews? Choose “Review” above each.",
    "ambiguous_dates": "These dates can be read in more than one way. Choose their order under “Dates”.",
    "no_topics": "No topic recurs in these reviews. Check their columns, or add your own aspects.",
}
_FIELDS = {
    r' \(see --[a-z-]+\)| in "aspects"': "",
    r'"aspects"\[\d+\](\."name")?(?= )': "a name",
    r'"aspects"\[\d+\]\."description"': "a description",
    r'"aspects"\[\d+\]\."other_names"\[\d+\]': "another name",
    '"aspects"': "it",
    '"text"': "the review",
}
# What the page has in place of the command line's options.
_CONTROLS = {
    "--encoding": "“Encoding”",
    "--no-header": "“The first row is a review”",
    "--text-column": "“Review”",
    "--since": "“New since”",
    "--by": "“Compare by”",
}
_OPTION = re.compile(r"(?<![\w\"-])--[a-z][a-z-]+")


def for_a_person(message: str, code: str = "") -> str:
    if code in _BY_CODE:
        return _BY_CODE[code]
    for pattern, words in _FIELDS.items():
        message = re.sub(pattern, words, message)
    message = _OPTION.sub(lambda option: _CONTROLS.get(option[0], option[0]), message)
    # Advice that needs a terminal is of no use here.
    first, *others = re.split(r"(?<=[.?]) ", message)
    return " ".join([first, *(sentence for sentence in others if not _OPTION.search(sentence))])
