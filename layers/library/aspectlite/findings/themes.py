"""Finds what clauses are about when no aspect has been named, and words each theme as an aspect."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from aspectlite.aspects import Aspect
from aspectlite.findings.encoder import Encoder, Vectors, unit, without
from aspectlite.findings.grouping import group
from aspectlite.findings.naming import Namer
from aspectlite.findings.reader import Clause, Reader
from aspectlite.findings.terms import Product, join_spellings, tells, words_of

# Among few clauses, a loose likeness is mostly chance.
_ALIKE, _ALIKE_AMONG_FEW, _FEW = 0.25, 0.3, 500
_FEWEST = 3
# What verdicts with no reason are like. The encoder knows the other ways to put them.
_VERDICTS = ["worst ever", "very bad", "terrible experience", "useless rubbish", "i hate it", "it sucks"]
_VERDICTS += ["very disappointed", "i do not recommend it", "never again", "waste of time", "one star"]
_VERDICTS += ["so annoying", "please fix it", "very good", "i love it", "best ever", "thank you"]
_BARE, _PERHAPS_BARE = 0.6, 0.5  # cosines with one of those


class Theme(NamedTuple):
    aspect: Aspect
    clauses: list[Clause]  # the most typical first


class Themes(NamedTuple):
    found: list[Theme]  # most complaints first
    bare: set[Clause]  # verdicts that give no reason, such as "worst app"


def find_themes(
    complaints: Sequence[Clause], praise: Sequence[Clause], product: Product, reader: Reader, most: int
) -> Themes:
    plain = {
        clause: product.without(clause.text)
        for clause in sorted([*complaints, *praise], key=lambda one: one.review)
    }
    bare = {clause for clause, text in plain.items() if not any(map(tells, words_of(text)))}
    complaining = set(complaints)

    def weight(clauses: list[Clause]) -> tuple[int, int]:
        return len({one.review for one in clauses if one in complaining}), len(clauses)

    if not (encoder := reader.encoder):
        themes = _by_terms([clause for clause in plain if clause not in bare], product, reader)
        return Themes(sorted(themes, key=lambda theme: weight(theme.clauses), reverse=True)[:most], bare)

    verdicts = encoder(_VERDICTS)
    nearness = dict(zip(plain, (encoder(list(plain.values())) @ verdicts.T).max(axis=1), strict=True))
    # "Terrible customer service" is near them too, but the model finds a term in it.
    near = [clause for clause in plain if nearness[clause] >= _PERHAPS_BARE]
    for clause, terms in zip(near, _terms_in(near, product, reader), strict=True):
        if nearness[clause] >= _BARE or not terms:
            bare.add(clause)
    groups = []
    for clauses in _by_meaning({one: text for one, text in plain.items() if one not in bare}, encoder):
        if (verdicts @ unit(encoder([plain[one] for one in clauses]).sum(axis=0))).max() >= _BARE - 0.03:
            bare.update(clauses)
        else:
            groups.append(clauses)
    namer = Namer(plain, reader, _on_the_subject(encoder))
    named = ((namer.name(clauses), clauses) for clauses in sorted(groups, key=weight, reverse=True))
    return Themes(list(islice((Theme(aspect, clauses) for aspect, clauses in named if aspect), most)), bare)


def _on_the_subject(encoder: Encoder) -> Callable[[Sequence[str]], Vectors]:
    """Leaves out what all verdicts share, so that a vector tells more of the subject than of the mood."""
    feeling = unit(encoder(_VERDICTS).sum(axis=0))
    return lambda texts: without(encoder(texts), feeling)


def _by_meaning(plain: dict[Clause, str], encoder: Encoder) -> list[list[Clause]]:
    clauses = list(plain)
    alike = _ALIKE if len(clauses) > _FEW else _ALIKE_AMONG_FEW
    groups = group(list(plain.values()), _on_the_subject(encoder), alike=alike, fewest=_FEWEST)
    return [[clauses[member] for member in members] for members, _ in groups]


def _by_terms(clauses: Sequence[Clause], product: Product, reader: Reader) -> Iterator[Theme]:
    """Without the encoder, a theme is a term that the model discovers."""
    holding: defaultdict[str, list[Clause]] = defaultdict(list)
    for clause, terms in zip(clauses, _terms_in(clauses, product, reader), strict=True):
        for term in terms:
            holding[term].append(clause)
    for name, *others in join_spellings(Counter({term: len(some) for term, some in holding.items()})):
        if reader.can_ask(aspect := Aspect(name, tuple(others))):
            yield Theme(aspect, [clause for one in (name, *others) for clause in holding[one]])


def _terms_in(clauses: Sequence[Clause], product: Product, reader: Reader) -> list[list[str]]:
    found = reader.terms([clause.text for clause in clauses])
    return [[term for term in terms if any(map(tells, words_of(product.without(term))))] for terms in found]
