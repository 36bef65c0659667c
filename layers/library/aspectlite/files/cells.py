"""What a column's cells show that it holds, whatever it is called."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, time
from statistics import fmean

from aspectlite.files import headers

PROSE_WORDS = 4

_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ +TZ-]*(?:[AP]M|UTC)?|true|false", re.IGNORECASE)
# A number, a date, a link, an address, a key, or data.
_NO_WORDS = re.compile(r"(?is)[\d\W]*\d[\d\WTZ]*|true|false|\S*(?:\d|://|@|_)\S*|\{.*\}|\[\s*(?:['\"{].*)?\]")
_NOTHING = r"(?:written |text |additional )?(?:comments?|reviews?|text|feedback|title|answer|response)"
_PLACEHOLDER = re.compile(
    r"n/?a|null|nan|none|nil|undefined|blank|deleted|removed|skipped|not (?:provided|answered|applicable)"
    r"|no (?:comments?|text)|(?:star )?rating only|.*this is an automated \w+"
    rf"|(?:there \w+ )?no {_NOTHING}(?: text)?(?: was| were)? "
    r"(?:available|provided|left|entered|submitted|written)(?: (?:for|by|with) th\w+ \w+)?"
    r"|(?:the |this )?(?:user|guest|customer|reviewer|buyer) "
    rf"(?:(?:did|has)(?: not|n.t) (?:leave|left|write|written|provide) (?:a|any)|left no) {_NOTHING}"
    r"(?:.{0,30}rating)?"
)
_EDGES = " \t\r\n.-–—_#()[]<>"
_BUSINESS_VOICE = re.compile(
    r"(?i)\bthanks?(?: you)?(?: \w+ much)? for (?:your|taking|sharing|letting|telling)|^dear \w+"
    r"|\bwe(?:.re| are) (?:\w+ )?(?:sorry|glad|thrilled|delighted)|\bsorry to hear|\bwe apologi[sz]e"
)


def is_typed(cell: object) -> bool:
    """Whether it is a number, a date or a truth value, in a file that keeps types or one that does not."""
    if isinstance(cell, str):
        return bool(_NUMBER_OR_DATE.fullmatch(cell.strip()))
    return isinstance(cell, int | float | date | time)


def is_placeholder(cell: str, column: str) -> bool:
    """Whether it only says that nothing was written: "N/A", or "No Negative" under "Negative review"."""
    if len(cell) > 120:
        return False
    said = cell.strip(_EDGES).casefold()
    if not said or _PLACEHOLDER.fullmatch(said):
        return True
    lacking = said.split()
    names = (word.rstrip("s") for word in headers.words(column))
    is_echo = len(lacking) == 2 and lacking[0] == "no" and lacking[1].rstrip("s") in names
    return is_echo and headers.role(lacking[1]) is not None


def are_words(cells: Sequence[object]) -> bool:
    # Of a long cell, its two ends tell as much.
    ends = (cell if len(cell) < 200 else cell[:100] + cell[-100:] for cell in cells if isinstance(cell, str))
    wordy = sum(not _NO_WORDS.fullmatch(cell.strip()) for cell in ends)
    return 2 * wordy >= len(cells)


def mean_words(cells: Sequence[str]) -> float:
    return fmean([len(cell.split()) for cell in cells] or [0])


def are_choices(cells: Sequence[str], *, is_invited: bool = False) -> bool:
    """Whether they were picked from a list, one or several to a cell.

    People repeat "Good" too, but among many answers that nobody else gave. Where words were `invited`, it
    takes more to show that they are choices.
    """
    picked = Counter(piece.strip() for cell in cells for piece in set(re.split(r"[,;|]", cell)))
    once = sum(count == 1 for count in picked.values())
    return len(cells) >= (4 if is_invited else 3) and (4 if is_invited else 2) * once <= len(picked)


def are_names(cells: Sequence[str]) -> bool:
    """Whether Most of the Words Have Capitals, as in the names of products, places and people."""
    phrases = [cell for cell in cells if len(cell.split()) > 1 and not cell.isupper()]
    return len(phrases) > max(1, len(cells) / 2 - 1) and fmean(map(_is_name, phrases)) >= 0.9


def _is_name(phrase: str) -> bool:
    capitals, others = (len(re.findall(rf"(?<!\S){start}", phrase)) for start in (r"[A-Z\d]", "[a-z]{4}"))
    return capitals > max(1, 2 * others)


def are_replies(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_BUSINESS_VOICE.search(cell)) for cell in cells) > len(cells)


def echo(cells: Sequence[str], others: Sequence[str]) -> bool:
    """Whether, row by row, they only repeat the `others`: a cleaned copy, or the first few words."""
    pairs = [(_vocabulary(one), _vocabulary(other)) for one, other in zip(cells, others, strict=True) if one]
    return bool(pairs) and sum(len(one & other) > 0.7 * len(one) for one, other in pairs) > 0.8 * len(pairs)


def _vocabulary(cell: str) -> set[str]:
    return set(re.findall(r"\w+", cell[:2_000].casefold()))
