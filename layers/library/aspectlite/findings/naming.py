"""Words a group of clauses as an aspect, in phrases of their own."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from aspectlite.aspects import Aspect
from aspectlite.findings.encoder import Vectors, unit
from aspectlite.findings.reader import Clause, Reader
from aspectlite.findings.terms import tells, words_of

_TYPICAL = 15  # the clauses in which the model looks for terms
_CANDIDATES = 30
_IN_DESCRIPTION = 4
_LONGEST_PHRASE = 40
_SAME_NAME = 0.85  # a cosine


class Namer:
    """`plain` has the text of every clause, less the product's name. No two groups get one name."""

    def __init__(
        self, plain: Mapping[Clause, str], reader: Reader, encode: Callable[[Sequence[str]], Vectors]
    ) -> None:
        self._plain, self._reader, self._encode = plain, reader, encode
        self._phrases = {clause: _phrases(clause.text, text) for clause, text in plain.items()}
        self._everywhere = Counter(phrase for some in self._phrases.values() for phrase in some)
        self._taken: list[str] = []

    def name(self, clauses: Sequence[Clause]) -> Aspect | None:
        """The name is near the group's centre, common in it and rare elsewhere, and best of all a term."""
        here = Counter(phrase for clause in clauses for phrase in self._phrases[clause])
        terms = {
            term for some in self._reader.terms([one.text for one in clauses[:_TYPICAL]]) for term in some
        }
        weight = {
            phrase: count * count / self._everywhere[phrase] / len(clauses)
            for phrase, count in here.items()
            if count > 1 or " " not in phrase or phrase in terms  # else it may be words that met by chance
        }
        phrases = sorted(weight, key=lambda phrase: (-weight[phrase], len(phrase), phrase))[:_CANDIDATES]
        vectors = self._encode(phrases)
        merit = vectors @ unit(self._encode([self._plain[clause] for clause in clauses]).sum(axis=0))
        merit += [
            0.4 * math.sqrt(weight[one]) + 0.1 * (one in terms) - 0.15 * (here[one] == 1) for one in phrases
        ]

        is_taken = (vectors @ self._encode(self._taken).T).max(axis=1, initial=0) > _SAME_NAME
        if is_taken.all():
            return None
        chosen = [int(np.argmax(np.where(is_taken, -np.inf, merit)))]
        # Each further phrase must add a word, and had best add a meaning.
        while len(chosen) <= _IN_DESCRIPTION:
            used = {word[:4] for one in chosen for word in phrases[one].split()}
            adds = [
                (here[one] > 1 or one in terms)
                and any(tells(word) and word[:4] not in used for word in one.split())
                for one in phrases
            ]
            if not any(adds):
                break
            likeness = (vectors @ vectors[chosen].T).max(axis=1)
            chosen.append(int(np.argmax(np.where(adds, merit - 0.4 * likeness, -np.inf))))
        name, *others = (phrases[one] for one in chosen)
        self._taken.append(name)
        said = (" ".join(words_of(clause.text)[:8])[: 2 * _LONGEST_PHRASE] for clause in clauses)
        aspect = Aspect(
            name, description=", ".join(others) or next((one for one in said if one != name), name)
        )
        return aspect if self._reader.can_ask(aspect) else None


def _phrases(text: str, plain: str) -> set[str]:
    """Up to three words that end on a telling one, start on one or a denial, and spare the product."""
    words, kept = words_of(text), set(words_of(plain))
    runs = (words[start : start + size] for size in (1, 2, 3) for start in range(len(words) - size + 1))
    return {
        phrase
        for run in runs
        if tells(run[-1]) and (tells(run[0]) or _denies(run[0])) and kept.issuperset(run)
        if len(phrase := " ".join(run)) <= _LONGEST_PHRASE
    }


def _denies(filler: str) -> bool:
    return filler in ("no", "not", "never", "cannot") or filler.endswith(("n't", "nt"))
