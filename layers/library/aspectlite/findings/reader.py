"""The two models that read clauses: the one that scores, and the sentence encoder."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.findings.encoder import Encoder
from aspectlite.findings.terms import words_of
from aspectlite.request import Part
from aspectlite.results import SENTIMENTS, Label
from aspectlite.text.clauses import clauses
from aspectlite.text.language import ANY

LONGEST_CLAUSE = 300
_CLAUSES_OF_A_REVIEW = 30
# Each clause is put as a remark on this. The model passes quickly over a name that the text does not spell.
_WHOLE = "product"
# The share of the sentiment that a side needs. Asked so broadly, the model leans to neutral.
_SURE = 0.4

Advance = Callable[[int, int], None]  # told how many are done, and of how many


class Clause(NamedTuple):
    text: str
    heading: str = ""
    review: int = 0
    start: int = 0  # in the review's parts, joined


def clauses_of(parts: Iterable[Part], review: int) -> list[Clause]:
    found, offset = [], 0
    for part in parts:
        for start, end in islice(clauses(part.text), _CLAUSES_OF_A_REVIEW):
            found.append(Clause(part.text[start:end][:LONGEST_CLAUSE], part.heading, review, offset + start))
        offset += len(part.text) + 1
    return found


class Reader:
    """Remembers its answers, so that finding again after a correction costs little."""

    def __init__(self, analyzer: Analyzer, encoder: Encoder | None) -> None:
        self.analyzer = analyzer
        self.encoder = encoder
        self._tones: dict[tuple[str, str], Label] = {}
        self._terms: dict[str, list[str]] = {}

    def tones(self, some: Sequence[Clause], advance: Advance | None = None) -> list[Label]:
        """Whether each complains or praises, whatever it is about."""
        fresh = list({clause[:2] for clause in some} - self._tones.keys())
        reviews = (
            {"text": [Part("", f"The {_WHOLE}: {text}", heading)._asdict()]} for text, heading in fresh
        )
        for done, result in enumerate(self.analyzer.score_many(reviews, [_WHOLE], language=ANY)):
            scores = result.aspects[0].scores if result.aspects else {}
            said = sum(scores.get(label, 0) for label in SENTIMENTS)
            side: Label = "negative" if scores.get("negative", 0) > scores.get("positive", 0) else "positive"
            self._tones[fresh[done]] = side if scores.get(side, 0) > _SURE * said else "neutral"
            if advance:
                advance(done + 1, len(fresh))
        return [self._tones[clause[:2]] for clause in some]

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        """The aspects that the model discovers in each, if it can."""
        fresh = list(set(texts) - self._terms.keys())
        for text, result in zip(fresh, self.analyzer.score_many(fresh, language=ANY), strict=True):
            self._terms[text] = sorted({" ".join(words_of(one.aspect)) for one in result.aspects})
        return [self._terms[text] for text in texts]

    def can_ask(self, aspect: Aspect) -> bool:
        try:
            self.analyzer.check([aspect])
        except InputError:
            return False
        return True
