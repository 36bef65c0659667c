"""Turns labelled reviews into tokens and targets, and those into batches."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from aspectlite.evaluation.labels import CONFLICT, LABELS, Labelled, Term
from aspectlite.export.network import PADDING_GROUP
from aspectlite.export.one_pass import OnePassModel
from aspectlite.results import SENTIMENTS
from aspectlite.scoring.one_pass import lay_out
from aspectlite.scoring.tokens import Tokens
from aspectlite.text.words import NameFinder, fold
from aspectlite.tokenizer.core import Core

OUTSIDE, BEGINS, CONTINUES = range(3)
# Wider than the windows of scoring, so that few reviews are parted from their labels.
_WINDOW_TOKENS = 320
UNLABELLED = ""  # for a name that only a teacher will answer


@dataclass(frozen=True)
class Example:
    """One row for the model, and what it should answer.

    A question is a name, read at its [CLS], or a term, read over its tokens; names come first.
    Targets are probabilities, and a row of zeros means that there is no label.
    """

    review: list[int]  # with its special tokens
    names: list[list[int]]
    terms: list[slice]
    verdicts: Tensor  # (questions, 4)
    tags: Tensor  # (review tokens, 3)
    evidence: Tensor  # (questions, review tokens, 2): is no opinion word, is one

    def __len__(self) -> int:
        return len(self.review) + sum(len(name) + 1 for name in self.names)


class Batch(NamedTuple):
    ids: Tensor
    positions: Tensor
    groups: Tensor
    pooling: Tensor  # (rows, questions, tokens): each token's share in a question
    is_term: Tensor  # (rows, questions)
    verdicts: Tensor
    tags: Tensor
    evidence: Tensor


class _Question(NamedTuple):
    label: str
    opinions: Sequence[slice] = ()


def make_examples(reviews: Iterable[Labelled], model: OnePassModel, *, tag: bool = True) -> list[Example]:
    """An example for each window. `tag` says that a review's terms are all the terms that it has."""
    tokenizer = Core(Tokenizer.from_str(model.tokenizer_json), escape_special_tokens=True)
    return [example for review in reviews for example in _examples_of(review, tokenizer, tag)]


def with_mentions(review: Labelled) -> Labelled:
    """Scoring reads a name's mentions too, so they must learn its label."""
    finder = NameFinder(review.text)
    sentiments = {name: label for name, label in review.aspects.items() if label in SENTIMENTS}
    terms = (Term(*place, label) for name, label in sentiments.items() for place in finder.find(name))
    return replace(review, terms=tuple(terms))


def _examples_of(review: Labelled, tokenizer: Core, tag: bool) -> Iterator[Example]:
    tokens = Tokens(review.text, tokenizer)
    windows = tokens.windows(_WINDOW_TOKENS)
    finder = NameFinder(review.text)
    for window in windows:

        def within(start: int, end: int, window: slice = window) -> slice | None:
            """Where these characters lie in the window's row, if they do."""
            found = tokens.covering(start, end)
            inside = window.start <= found.start and found.stop <= window.stop
            return slice(found.start - window.start + 1, found.stop - window.start + 1) if inside else None

        def question(label: str, opinions: Iterable[tuple[int, int]]) -> _Question:
            return _Question(label, [place for opinion in opinions if (place := within(*opinion))])

        terms = [(place, term) for term in review.terms or () if (place := within(term.start, term.end))]
        # A label for the whole review does not say which window earned it, unless one spells the name out.
        names = {
            name: question(label, review.evidence.get(name, ()))
            for name, label in review.aspects.items()
            if len(windows) == 1 or label == "not_mentioned" or any(within(*at) for at in finder.find(name))
        }
        by_name: dict[str, list[Term]] = {}
        for _, term in terms:
            by_name.setdefault(fold(review.text[term.start : term.end]), []).append(term)
        asked = set(map(fold, names))
        for name, (first, *others) in by_name.items():
            if name not in asked and all(other.label == first.label for other in others):
                opinions = [opinion for term in (first, *others) for opinion in term.opinions]
                names[review.text[first.start : first.end]] = question(first.label, opinions)

        ids = tokenizer.lay_out(tokens.ids[window]).ids
        places = [place for place, _ in terms]
        tags = _tags(places, len(ids)) if tag and review.terms is not None else torch.zeros(len(ids), 3)
        of_terms = (question(term.label, term.opinions) for _, term in terms)
        verdicts, evidence = _targets([*names.values(), *of_terms], len(ids))
        if names or places or tags.any():
            name_ids = [tokenizer.encode(name).ids for name in names]
            yield Example(ids, name_ids, places, verdicts, tags, evidence)


def _tags(terms: Sequence[slice], length: int) -> Tensor:
    tags = torch.full((length,), OUTSIDE)
    for term in terms:
        tags[term] = CONTINUES
        tags[term.start] = BEGINS
    return torch.eye(3)[tags]


def _targets(questions: Sequence[_Question], length: int) -> tuple[Tensor, Tensor]:
    verdicts, evidence = torch.zeros(len(questions), 4), torch.zeros(len(questions), length, 2)
    for row, question in enumerate(questions):
        if question.label in LABELS:
            verdicts[row, LABELS.index(question.label)] = 1
        elif question.label == CONFLICT:
            verdicts[row, :2] = 0.5
        if question.opinions:
            evidence[row, :, 0] = 1
        for opinion in question.opinions:
            evidence[row, opinion] = torch.tensor([0.0, 1.0])
    return verdicts, evidence


def group_by_length(examples: Sequence[Example], batch_tokens: int, chance: random.Random) -> list[list[int]]:
    """The examples' indexes in shuffled batches of similar length, each within the budget once padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(examples)), key=lambda index: (len(examples[index]), chance.random())):
        if not batches or (len(batches[-1]) + 1) * len(examples[index]) > batch_tokens:
            batches.append([])
        batches[-1].append(index)
    chance.shuffle(batches)
    return batches


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    rows = [lay_out(example.review, example.names) for example in examples]
    ids, positions, groups = (
        pad_sequence([torch.tensor(row[key]) for row in rows], batch_first=True, padding_value=padding)
        for key, padding in (("input_ids", 0), ("positions", 0), ("groups", PADDING_GROUP))
    )
    count, length = ids.shape
    questions = max(len(example.verdicts) for example in examples)
    batch = Batch(
        ids,
        positions,
        groups,
        pooling=torch.zeros(count, questions, length),
        is_term=torch.zeros(count, questions, dtype=torch.bool),
        verdicts=torch.zeros(count, questions, 4),
        tags=torch.zeros(count, length, 3),
        evidence=torch.zeros(count, questions, length, 2),
    )
    for row, example in enumerate(examples):
        asked, read = len(example.verdicts), len(example.review)
        name_starts = (positions[row] == read).nonzero().flatten().tolist()
        for question, place in enumerate(
            [*(slice(start, start + 1) for start in name_starts), *example.terms]
        ):
            batch.pooling[row, question, place] = 1 / (place.stop - place.start)
        batch.is_term[row, len(example.names) : asked] = True
        batch.verdicts[row, :asked] = example.verdicts
        batch.tags[row, :read] = example.tags
        batch.evidence[row, :asked, :read] = example.evidence
    return Batch(*(tensor.to(device) for tensor in batch))
