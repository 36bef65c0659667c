"""Gathers the terms found in reviews, with one entry for all the spellings of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from stopwords import get_stopwords

from aspectlite.aspects import MAX_ASPECT_CHARACTERS
from aspectlite.files.records import ScoredRow
from aspectlite.report.quotes import sentence_around
from aspectlite.results import Verdict
from aspectlite.text.words import fold

_SENTENCES_KEPT = 12
_LONGEST_SENTENCE = 160
# Nouns that work as pronouns do: they stand for whatever was bought, and name no side of it.
_PLACEHOLDERS = ("one", "thing", "something", "anything", "everything", "nothing", "stuff", "item", "product")
_FILLER = {*get_stopwords("en"), *_PLACEHOLDERS, *(f"{noun}s" for noun in _PLACEHOLDERS)}
# A stemmer would also join "settings" to "set" and "training" to "train", so only plurals are joined here.
_PLURALS = ((r"(?<=\w\w[^s])s", ""), (r"(?<=[sxzho])es", ""), (r"(?<=\w\w)ies", "y"))


@dataclass
class Topic:
    """One or more terms. Reviews are kept by their place, so that a merge counts none twice."""

    spellings: Counter[str] = field(default_factory=Counter)
    reviews: set[int] = field(default_factory=set)
    complaints: set[int] = field(default_factory=set)
    sentences: list[str] = field(default_factory=list)  # short ones with an opinion of it

    @property
    def names(self) -> list[str]:
        """The commonest first."""
        return sorted(self.spellings, key=lambda name: (-self.spellings[name], name))

    def add(self, review: int, text: str, verdict: Verdict) -> None:
        self.spellings[" ".join(fold(verdict.aspect).split())] += 1
        self.reviews.add(review)
        if verdict.label in ("negative", "mixed"):
            self.complaints.add(review)
        if verdict.label != "neutral" and len(self.sentences) < _SENTENCES_KEPT:
            sentence = text[slice(*sentence_around(text, verdict.mentions[0].start))]
            if len(sentence) <= _LONGEST_SENTENCE and sentence not in self.sentences:
                self.sentences.append(sentence)

    def absorb(self, other: "Topic") -> None:
        self.spellings += other.spellings
        self.reviews |= other.reviews
        self.complaints |= other.complaints
        self.sentences = [*self.sentences, *other.sentences][:_SENTENCES_KEPT]


def gather_terms(rows: Iterable[ScoredRow]) -> list[Topic]:
    """Letter case, spaces, hyphens and plurals make no difference."""
    terms: defaultdict[str, Topic] = defaultdict(Topic)
    for review, row in enumerate(rows):
        for verdict in row.result.aspects:
            if _names_something(term := fold(verdict.aspect)):
                terms[re.sub(r"[\s\-‐–_']", "", term)].add(review, row.text, verdict)
    for key in sorted(terms, key=len, reverse=True):
        singulars = (re.sub(f"{ending}$", singular, key) for ending, singular in _PLURALS)
        if found := next((one for one in singulars if one != key and one in terms), None):
            terms[found].absorb(terms.pop(key))
    return list(terms.values())


def _names_something(term: str) -> bool:
    words = re.findall(r"[\w']+", term)
    return len(term) <= MAX_ASPECT_CHARACTERS and any(
        len(word) > 1 and not word.isdigit() and word not in _FILLER for word in words
    )
