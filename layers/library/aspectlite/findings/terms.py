"""Which words name something, which of them are one, and which name the product itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from stopwords import get_stopwords

from aspectlite.text.words import fold

# Nouns that work as pronouns do: they stand for whatever was bought, and name no side of it.
_PLACEHOLDERS = ("one", "thing", "something", "anything", "everything", "nothing", "stuff", "item", "product")
_HELPERS = ("can", "will", "may", "must", "just", "even", "also", "still", "really", "ever", "now", "please")
_FILLER = {*get_stopwords("en"), *_HELPERS, *_PLACEHOLDERS, *(f"{noun}s" for noun in _PLACEHOLDERS)}
_FILLER |= {word.replace("'", "") for word in _FILLER if word.endswith(("n't", "'m", "'ve"))}
# A stemmer would also join "settings" to "set" and "training" to "train", so only plurals are joined here.
_PLURALS = ((r"(?<=\w\w[^s])s", ""), (r"(?<=[sxzho])es", ""), (r"(?<=\w\w)ies", "y"))
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def tells(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word not in _FILLER


def join_spellings(counts: Counter[str], *, loosely: bool = True) -> list[list[str]]:
    """The spellings of each name, the commonest first. `loosely`, spaces, hyphens and plurals don't count."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name in counts:
        names[re.sub(r"[\s\-‐–_']", "", fold(name)) if loosely else fold(name).strip()].append(name)
    for key in sorted(names, key=len, reverse=True) if loosely else ():
        singulars = (re.sub(f"{ending}$", singular, key) for ending, singular in _PLURALS)
        if found := next((one for one in singulars if one != key and one in names), None):
            names[found] += names.pop(key)
    return [sorted(some, key=lambda name: (-counts[name], len(name), name)) for some in names.values()]


class Product:
    """What reviews call the thing under review: "this app", "Zento", "the mobile banking app"."""

    def __init__(self, texts: Sequence[str]) -> None:
        words = [_WORD.findall(text[:2_000]) for text in texts[:5_000]]
        uses = Counter(word.lower() for text in words for word in text)
        pairs = Counter((one.lower(), other.lower()) for text in words for one, other in pairwise(text))
        capitals = Counter(word.lower() for text in words for word in text[1:] if word[0].isupper())
        common = [word for word, count in uses.items() if count >= len(words) / 25 and tells(word)]

        def before(word: str, others: Iterable[str]) -> int:
            return sum(pairs[word, other] for other in others)

        # People write "at this price" too, but far less often.
        fewest = max(3, len(words) / 100, *(pairs["this", word] / 2 for word in (*common, *_PLACEHOLDERS)))
        kinds = [word for word in common if pairs["this", word] >= max(fewest, uses[word] / 12)]
        kinds += [word for word in common if word.startswith(tuple(kinds)) and pairs["this", word] >= 3]
        often = [word for word in common if 6 * uses[word] >= max(map(uses.__getitem__, kinds), default=0)]
        brands = [word for word in often if capitals[word] >= uses[word] / 5 and before(word, kinds) >= 2]
        self.words = sorted({*kinds, *brands})
        qualifiers = [word for word in common if before(word, self.words) >= uses[word] / 4]
        qualifiers += [word for word in common if before(word, qualifiers) >= uses[word] / 4]
        self._named = re.compile(
            rf"\b((?:this|the|your) )?(?:{_any_of(qualifiers)} ){{0,3}}{_any_of(self.words)}(?:'?s)?\b"
        )

    def without(self, text: str) -> str:
        """Or every clause that names it would seem to say the same."""
        return " ".join(self._named.sub(lambda found: "it" if found[1] else "", fold(text)).split())


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words)) or '(?!)'})"
