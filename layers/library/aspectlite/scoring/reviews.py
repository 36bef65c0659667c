"""Scores whole reviews: checks that the model can read them, asks it, and merges its answers."""

from collections.abc import Sequence
from itertools import islice

from aspectlite.aspects import Aspect
from aspectlite.errors import AspectliteError, InputError
from aspectlite.models.folder import TOKENIZER, ModelFolder
from aspectlite.request import Review
from aspectlite.results import Notice, Result, Verdict
from aspectlite.scoring.lessons import read_lessons
from aspectlite.scoring.loading import load_scorer
from aspectlite.scoring.merging import merged
from aspectlite.scoring.names import NameReader
from aspectlite.scoring.passages import Passage, passages
from aspectlite.scoring.scorer import Question
from aspectlite.scoring.tokens import Tokens
from aspectlite.text.language import ENGLISH, check_language
from aspectlite.text.words import fold
from aspectlite.tokenizer.core import Core


class ReviewScorer:
    def __init__(self, folder: ModelFolder) -> None:
        self._manifest = folder.manifest
        self._tokenizer = Core.from_file(folder.path / TOKENIZER, escape_special_tokens=True)
        self._names = NameReader(
            self._tokenizer, folder.manifest.limits.get("name_tokens"), read_lessons(folder)
        )
        self.scorer = load_scorer(folder, self._tokenizer)

    def check(self, aspects: Sequence[Aspect]) -> None:
        self._names.check(aspects)

    def questions(self, review: Review) -> list[tuple[Passage, Question]]:
        """Raises for a review that the model could not read, or not answer."""
        if not review.aspects and "discovery" not in self._manifest.abilities:
            raise InputError(
                "cannot_discover", 'This model cannot find aspects by itself. Name them in "aspects".'
            )
        self.check(review.aspects)
        languages = self._manifest.languages
        rank = self._rank if languages == [ENGLISH] else None
        check_language(review.text, [review.language] if review.language else languages, rank)
        asked = []
        for passage in passages(review):
            text, start = passage.text, passage.starts[0]
            names = self._names.names(review.aspects, text, start) if review.aspects else None
            asked.append((passage, Question(Tokens(text, self._tokenizer, start), names)))
        return asked

    def score(self, reviews: Sequence[Review], deadline: float | None) -> list[Result]:
        """A result for each review. An AspectliteError may be raised for any one of them."""
        asked = [self.questions(review) for review in reviews]
        answers = self.scorer.answer([question for pairs in asked for _, question in pairs], deadline)
        results: list[Result] = []
        try:
            for review, pairs in zip(reviews, asked, strict=True):
                results.append(self._result(review, pairs, list(islice(answers, len(pairs)))))
        except AspectliteError as error:
            if not results:
                raise
            # Time ran out, which must not cost the finished their answers.
            late = Notice(error.code, error.message)
            results += [Result(review.id, error=late) for review in reviews[len(results) :]]
        return results

    def _result(
        self, review: Review, asked: list[tuple[Passage, Question]], answers: list[list[Verdict]]
    ) -> Result:
        heard: dict[Aspect | str, list[Verdict]] = {}
        for (passage, question), verdicts in zip(asked, answers, strict=True):
            for index, verdict in enumerate(verdicts):
                about = question.names[index].aspect if question.names else fold(verdict.aspect)
                heard.setdefault(about, []).append(passage.in_parts(verdict))
        columns = [part.column for part in review.parts]
        decided = {
            about: merged(verdicts, self._manifest.mixed_threshold, columns)
            for about, verdicts in heard.items()
        }
        warnings = dict.fromkeys(warning for _, question in asked for warning in question.tokens.warnings())
        named = tuple(decided.get(aspect) or self._unspelt(aspect) for aspect in review.aspects)
        return Result(review.id, named or tuple(decided.values()), tuple(warnings))

    def _unspelt(self, literal: Aspect) -> Verdict:
        scores = dict.fromkeys(self._manifest.labels, 0.0) | {"not_mentioned": 1.0}
        return Verdict(literal.name, "not_mentioned", 1.0, scores)

    def _rank(self, word: str) -> int | None:
        return self._tokenizer.token_id(f"▁{word}")
