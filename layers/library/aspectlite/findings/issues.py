"""Groups the complaints about an aspect by what they say."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aspectlite.findings.encoder import Encoder, Vectors, without
from aspectlite.findings.grouping import group
from aspectlite.findings.reader import LONGEST_CLAUSE
from aspectlite.findings.reviews import COMPLAINTS, Answers, Places, Review
from aspectlite.findings.terms import Product, tells, words_of
from aspectlite.results import Mention, Span, Verdict
from aspectlite.text.clauses import clauses
from aspectlite.text.words import NameFinder

FEWEST_IN_ISSUE = 3

_ALIKE = 0.4
_MOST_ISSUES = 40
_CLAUSES_ENCODED = 10_000  # for a whole report; about half a minute
_CANDIDATE_NAMES = 200
_LONGEST_NAME = 90
_REACH = 1_000  # clauses are looked for this near the verdict's words


class Issue(NamedTuple):
    name: str
    reviews: Places


def find_issues(
    aspects: Sequence[Answers], reviews: Sequence[Review], product: Product, encoder: Encoder
) -> dict[str, list[Issue]]:
    """Each aspect's largest issues. A complaint is in one at most."""
    said = {
        answers.name: {
            place: clause
            for place, verdict in answers.verdicts.items()
            if verdict.label in COMPLAINTS and (clause := complaint_in(reviews[place].text, verdict))
        }
        for answers in aspects
    }
    # The small aspects take what they need of the encoder's time, and the others share the rest.
    issues, allowance = {}, _CLAUSES_ENCODED
    for done, name in enumerate(sorted(said, key=lambda name: (len(said[name]), name))):
        share = min(allowance // (len(said) - done), len(said[name]))
        allowance -= share
        issues[name] = _issues(name, said[name], product, encoder, share)
    return issues


def complaint_in(text: str, verdict: Verdict) -> str | None:
    """The clause with most of the verdict's words, if any has some or there is only one."""
    named = [one for one in verdict.mentions if one.label != "positive"]
    praised = [one for one in verdict.mentions if one.label == "positive" and verdict.label == "mixed"]
    if not verdict.mentions and not verdict.evidence:
        named = [Mention("", start, end, "negative") for start, end in NameFinder(text).find(verdict.aspect)]
    spans = [*verdict.evidence, *named]
    start = max(0, min((span.start for span in spans), default=0) - _REACH)
    found = [(start + first, start + last) for first, last in clauses(text[start : start + 4 * _REACH])]

    def weight(clause: tuple[int, int]) -> int:
        def held(spans: Sequence[Span]) -> int:
            return sum(max(0, min(clause[1], span.end) - max(clause[0], span.start)) for span in spans)

        return 0 if held(praised) and not held(named) else held(verdict.evidence) + 2 * held(named)

    best = max(found, key=weight, default=None)
    return text[slice(*best)][:LONGEST_CLAUSE] if best and (weight(best) or len(found) == 1) else None


def _issues(aspect: str, said: dict[int, str], product: Product, encoder: Encoder, share: int) -> list[Issue]:
    def encode(texts: Sequence[str]) -> Vectors:
        """Less some of what they share with the aspect's name, or all about "login" would be one issue."""
        return without(encoder(texts), encoder([aspect])[0], 0.3)

    plain = {place: text for place, clause in said.items() if (text := product.without(clause))}
    places, fewest = np.array(list(plain)), max(FEWEST_IN_ISSUE, len(said) // 500)
    groups = group(list(plain.values()), encode, alike=_ALIKE, fewest=fewest, most_encoded=share)
    return [
        Issue(_name([said[place] for place in places[members]]), np.sort(places[members]))
        for members, _ in groups[:_MOST_ISSUES]
    ]


def _name(clauses: Sequence[str]) -> str:
    """Of the most typical, one that is short, needs no mask, and has the words that the others use."""
    uses = Counter(word for clause in clauses for word in set(words_of(clause)) if tells(word))
    commonest = max(uses.values(), default=1)

    def merit(rank: int) -> float:
        words = words_of(clauses[rank])
        telling = [uses[word] for word in set(words) if tells(word)]
        shared = (max(telling, default=0) + sum(telling) / 3) / commonest - 0.25 * telling.count(1)
        return shared - 0.12 * abs(len(words) - 4) - 1.5 * rank / len(clauses) - 2 * ("•" in clauses[rank])

    best = " ".join(clauses[max(range(min(len(clauses), _CANDIDATE_NAMES)), key=merit)].split())
    return best if len(best) <= _LONGEST_NAME else f"{best[:_LONGEST_NAME].rsplit(' ', 1)[0]} …"
