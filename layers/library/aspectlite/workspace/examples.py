"""Finds a few reviews that the model would count under each aspect, before any scoring."""

from collections.abc import Callable, Sequence

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.files.records import ScoredRow
from aspectlite.findings.find import Opinion
from aspectlite.findings.reviews import Review
from aspectlite.request import Part
from aspectlite.text.language import ANY

REVIEWS_SEARCHED = 500
_EXAMPLES = 3
_BATCH = 50


def find_examples(
    analyzer: Analyzer,
    reviews: Sequence[tuple[Part, ...]],
    aspects: Sequence[Aspect],
    give: Callable[[Aspect, list[Opinion]], None],
    progress: Callable[[int, int], None],
) -> None:
    """Each aspect's examples are given as soon as it has enough. The surest come first."""
    reviews = list(dict.fromkeys(reviews))
    found: dict[Aspect, list[Opinion]] = {aspect: [] for aspect in aspects}
    for start in range(0, len(reviews), _BATCH):
        progress(start, len(reviews))
        batch, asked = reviews[start : start + _BATCH], list(found)
        if not asked:
            break
        texts = ({"text": [part._asdict() for part in parts]} for parts in batch)
        for parts, result in zip(batch, analyzer.score_many(texts, asked, language=ANY), strict=True):
            row = ScoredRow(0, "\n".join(part.text for part in parts), {}, result, parts).in_one_text()
            for aspect, verdict in zip(asked, row.result.aspects, strict=False):
                if verdict.label != "not_mentioned":
                    found[aspect].append(Opinion(0, Review("", 0, None, row.text, parts), verdict, False))
        for aspect in asked:
            found[aspect].sort(key=lambda one: -one.verdict.confidence if one.verdict else 0)
            if len(found[aspect]) >= _EXAMPLES:
                give(aspect, found.pop(aspect)[:_EXAMPLES])
    for aspect, some in found.items():
        give(aspect, some)
