"""Times a file like an app store's export, with and without scoring each repeated text once."""

import random
import time
from collections.abc import Sequence
from itertools import product

from aspectlite import Analyzer
from aspectlite.files.reviews import ReviewFile
from aspectlite.runs.pipeline import score_rows

_SHORT = [
    " ".join(filter(None, words)) + mark
    for mark, *words in product(
        ("", ".", "!", " 👍"),
        ("", "very", "so", "really", "not"),
        ("good", "nice", "great", "bad", "best", "ok", "love", "worst", "slow", "useful", "cool", "poor"),
        ("", "app", "game", "service", "update", "experience"),
    )
]


def measure(texts: Sequence[str], aspects: Sequence[str]) -> tuple[float, float]:
    """Seconds a review through the pipeline, and with every row scored.

    Nine rows in ten are of three words or fewer, drawn by Zipf's law. The tenth is the next of `texts`.
    """
    chance = random.Random(0)
    weights = [1 / rank for rank in range(1, len(_SHORT) + 1)]
    rows = [row for text in texts for row in (text, *chance.choices(_SHORT, weights, k=9))]
    analyzer = Analyzer(threads=1)
    named = analyzer.check(aspects)
    list(analyzer.score_many(texts[:2], named))
    seconds = []
    for results in score_rows(analyzer, ReviewFile.of_texts(rows), named), analyzer.score_many(rows, named):
        started = time.process_time()
        list(results)
        seconds.append((time.process_time() - started) / len(rows))
    return seconds[0], seconds[1]
