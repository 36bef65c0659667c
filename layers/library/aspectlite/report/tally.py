"""Goes through scored reviews once, keeping who said what and a fair sample of their words."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from stopwords import get_stopwords

from aspectlite.files.records import ScoredRow
from aspectlite.files.table import is_blank
from aspectlite.results import Label, Verdict
from aspectlite.text.words import fold

LABELS: tuple[Label, ...] = ("negative", "mixed", "neutral", "positive")
COMPLAINTS: tuple[Label, ...] = ("negative", "mixed")

_SAMPLE_SIZE = 200
_LONGEST_PHRASE = 40
_FILLER = frozenset(get_stopwords("en"))


class Opinion(NamedTuple):
    row: int
    review: int  # its place among the counted reviews
    text: str
    verdict: Verdict


@dataclass
class Voices:
    """The reviews that give one verdict on one aspect."""

    reviews: list[int] = field(default_factory=list)
    phrases: Counter[str] = field(default_factory=Counter)
    sample: list[Opinion] = field(default_factory=list)

    def add(self, opinion: Opinion, chance: random.Random) -> None:
        self.reviews.append(opinion.review)
        self.phrases.update(phrases_of(opinion.verdict))
        # A reservoir in random order, so that its first few are a fair sample too.
        self.sample.insert(chance.randrange(len(self.reviews)), opinion)
        del self.sample[_SAMPLE_SIZE:]


@dataclass
class AspectTally:
    spellings: Counter[str] = field(default_factory=Counter)
    voices: defaultdict[Label, Voices] = field(default_factory=lambda: defaultdict(Voices))

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    def reviews(self, labels: Iterable[Label]) -> list[int]:
        return [review for label in labels if label in self.voices for review in self.voices[label].reviews]


@dataclass
class Tally:
    reviews: int = 0  # those counted: neither rejected nor in another language
    rejected: Counter[str] = field(default_factory=Counter)
    other_language: int = 0
    aspects: defaultdict[str, AspectTally] = field(default_factory=lambda: defaultdict(AspectTally))
    cells: dict[str, list[str]] = field(default_factory=dict)  # for each kept column, a cell a review


def count(rows: Iterable[ScoredRow], columns: Iterable[str]) -> Tally:
    tally = Tally(cells={column: [] for column in columns})
    chance = random.Random(0)
    for row in rows:
        # Results stored by the first release hold it as a warning.
        if any(one and one.code == "other_language" for one in (row.result.error, *row.result.warnings)):
            tally.other_language += 1
        elif row.result.error:
            tally.rejected[row.result.error.code] += 1
        else:
            for column, cells in tally.cells.items():
                cells.append(_as_text(row.values.get(column)))
            # An aspect that was asked twice counts once.
            for key, verdict in {fold(one.aspect).strip(): one for one in row.result.aspects}.items():
                aspect = tally.aspects[key]
                aspect.spellings[verdict.aspect] += 1
                if verdict.label != "not_mentioned":
                    opinion = Opinion(row.number, tally.reviews, row.text, verdict)
                    aspect.voices[verdict.label].add(opinion, chance)
            tally.reviews += 1
    return tally


def phrases_of(verdict: Verdict) -> list[str]:
    """Its evidence, less what says nothing out of context, such as "not" or "very"."""
    pieces = (fold(span.text).split() for span in verdict.evidence)
    phrases = (" ".join(words) for words in pieces if not _FILLER.issuperset(words))
    return sorted({phrase for phrase in phrases if len(phrase) <= _LONGEST_PHRASE})


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # a spreadsheet's 2.0 is the 2 that was typed
        cell = int(cell)
    return "" if is_blank(cell) or cell != cell else " ".join(str(cell).split())
