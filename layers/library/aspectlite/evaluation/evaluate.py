"""Measures a model on labelled reviews, through the calls that its users make."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.errors import InputError
from aspectlite.evaluation import metrics
from aspectlite.evaluation.labels import CONFLICT, Labelled, Places, Term
from aspectlite.evaluation.metrics import Answer
from aspectlite.request import Review
from aspectlite.results import SENTIMENTS, Result, Verdict
from aspectlite.text.language import ANY
from aspectlite.text.words import WORD

Figures = dict[str, dict[str, float]]

_MENTIONED = {*SENTIMENTS, CONFLICT}


class Evaluation(NamedTuple):
    figures: Figures
    by_aspect: Figures  # mentioned or not, for each name; the most mentioned first


class Asked(NamedTuple):
    """A labelled review, and the model's verdicts on its terms and its aspects."""

    review: Labelled
    terms: list[tuple[Term, Verdict]]
    aspects: list[tuple[str, Verdict]]  # with the gold label


def evaluate(
    analyzer: Analyzer, reviews: Sequence[Labelled], advance: Callable[[], None] = lambda: None
) -> Evaluation:
    """Every figure that these labels and this model allow. `advance` is called for each review."""
    asked = []
    for one in ask(analyzer, reviews):
        asked.append(one)
        advance()
    figures: Figures = {}
    if terms := term_answers(asked):
        figures["terms"] = _classification(terms)
    pairs = [pair for one in asked for pair in one.aspects]
    if aspects := verdict_figures(pairs, knows_absence="not_mentioned" in analyzer.model.abilities):
        figures["aspects"] = aspects
    if "discovery" in analyzer.model.abilities and any(review.terms for review in reviews):
        figures["discovery"] = discovery(analyzer, reviews)
    if "evidence" in analyzer.model.abilities and any(review.marks_evidence for review in reviews):
        figures["evidence"] = evidence(asked)
    return Evaluation(figures, _by_aspect(asked) if "not_mentioned" in analyzer.model.abilities else {})


def verdict_figures(pairs: Sequence[tuple[str, Verdict]], *, knows_absence: bool = True) -> dict[str, float]:
    """How well each verdict on an aspect matches its label."""
    # An aspect that is both praised and faulted has no one sentiment, but it is mentioned.
    everything = [_by_label(*pair) for pair in pairs]
    decided = [answer for answer in everything if answer.gold != CONFLICT]
    if not decided:
        return {}
    figures = _classification(decided)
    if present := [by_sentiment(*pair) for pair in pairs if pair[0] in SENTIMENTS]:
        figures["sentiment_accuracy"] = metrics.accuracy(present)
    if knows_absence:
        figures |= {f"mentioned_{key}": value for key, value in _mentioned(everything).items()}
    return figures


def _by_aspect(asked: Sequence[Asked]) -> Figures:
    answers: dict[str, list[Answer]] = {}
    for gold, verdict in (pair for one in asked for pair in one.aspects):
        answers.setdefault(verdict.aspect, []).append(_by_label(gold, verdict))
    figures: Figures = {
        name: {"count": sum(answer.gold in _MENTIONED for answer in some), **_mentioned(some)}
        for name, some in answers.items()
    }
    return dict(sorted(figures.items(), key=lambda entry: -entry[1]["count"]))


def _mentioned(answers: Sequence[Answer]) -> dict[str, float]:
    return metrics.retrieval(
        {index for index, answer in enumerate(answers) if answer.label in _MENTIONED},
        {index for index, answer in enumerate(answers) if answer.gold in _MENTIONED},
    )


def ask(analyzer: Analyzer, reviews: Sequence[Labelled]) -> Iterator[Asked]:
    def names(review: Labelled) -> tuple[Aspect, ...]:
        terms = (Aspect(review.text[term.start : term.end]) for term in review.terms or ())
        return (*terms, *map(review.aspect, review.aspects))

    asked = (
        Review(one.text, parse_aspects(names(one)), None, ANY, one.parts) for one in reviews if names(one)
    )
    results = _checked(analyzer.score_many(asked))
    for review in reviews:
        verdicts = iter(next(results).aspects if names(review) else ())
        terms = [(term, next(verdicts)) for term in review.terms or ()]
        yield Asked(review, terms, list(zip(review.aspects.values(), verdicts, strict=True)))


def term_answers(asked: Iterable[Asked]) -> list[Answer]:
    pairs = ((term.label, verdict) for one in asked for term, verdict in one.terms)
    return [by_sentiment(gold, verdict) for gold, verdict in pairs if gold != CONFLICT]


def aspect_answers(asked: Iterable[Asked]) -> list[Answer]:
    return [_by_label(gold, verdict) for one in asked for gold, verdict in one.aspects if gold != CONFLICT]


def by_sentiment(gold: str, verdict: Verdict) -> Answer:
    """The best of the three sentiments, for an aspect that is known to be mentioned."""
    best = max(SENTIMENTS, key=verdict.scores.__getitem__)
    total = sum(verdict.scores[label] for label in SENTIMENTS)
    return Answer(gold, best, verdict.scores[best] / total if total else 1 / 3)


def discovery(analyzer: Analyzer, reviews: Sequence[Labelled]) -> dict[str, float]:
    marked = [review for review in reviews if review.terms is not None]
    gold = {(row, term.start, term.end) for row, review in enumerate(marked) for term in review.terms or ()}
    found = {
        (row, mention.start, mention.end)
        for row, result in enumerate(
            _checked(analyzer.score_many((review.text for review in marked), language=ANY))
        )
        for verdict in result.aspects
        for mention in verdict.mentions
    }
    return {"count": len(gold), **metrics.retrieval(found, gold)}


def evidence(asked: Sequence[Asked]) -> dict[str, float]:
    """F1 over words, for each name that has marked opinions."""

    def words(row: int, name: str, spans: Iterable[tuple[int, int]]) -> set[tuple[int, str, int]]:
        text = asked[row].review.text
        return {(row, name.lower(), word.end()) for span in spans for word in WORD.finditer(text, *span)}

    found, gold = set(), set()
    for row, one in enumerate(asked):
        for opinions, verdict in _with_opinions(one):
            gold |= words(row, verdict.aspect, opinions)
            found |= words(row, verdict.aspect, ((span.start, span.end) for span in verdict.evidence))
    return {"count": len(gold), "f1": metrics.f1(found, gold)}


def _with_opinions(one: Asked) -> Iterator[tuple[Places, Verdict]]:
    yield from ((term.opinions, verdict) for term, verdict in one.terms if term.opinions)
    for _, verdict in one.aspects:
        if opinions := one.review.evidence.get(verdict.aspect):
            yield opinions, verdict


def _by_label(gold: str, verdict: Verdict) -> Answer:
    # `mixed` has no score of its own to judge, so it counts as its stronger side.
    label = by_sentiment(gold, verdict).label if verdict.label == "mixed" else verdict.label
    return Answer(gold, label, verdict.scores[label])


def _classification(answers: Sequence[Answer]) -> dict[str, float]:
    return {
        "count": len(answers),
        "accuracy": metrics.accuracy(answers),
        "macro_f1": metrics.macro_f1(answers),
        "calibration_error": metrics.calibration_error(answers),
    }


def _checked(results: Iterable[Result]) -> Iterator[Result]:
    for result in results:
        if result.error:
            raise InputError("invalid_labels", f"A labelled review cannot be scored: {result.error.message}")
        yield result
