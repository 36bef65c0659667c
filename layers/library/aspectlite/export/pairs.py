"""Writes the model folder of a pair classifier or an NLI model, and compares it with the original."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError, ModelError
from aspectlite.export.agreement import Agreement, Sample, Track, samples
from aspectlite.export.probe import describe_graph, running
from aspectlite.models.folder import GRAPH, TOKENIZER, Manifest, ModelFolder
from aspectlite.models.graph import Graph
from aspectlite.results import SENTIMENTS
from aspectlite.scoring.classifier import Classifier
from aspectlite.scoring.loading import load_scorer
from aspectlite.scoring.names import Name
from aspectlite.scoring.pairs import MIN_REVIEW_TOKENS
from aspectlite.scoring.questions import Questions, questions_for
from aspectlite.scoring.scorer import Question
from aspectlite.scoring.tokens import Tokens
from aspectlite.tokenizer.core import Core

HYPOTHESES = ("The {aspect} is good.", "The {aspect} is bad.", "The {aspect} is okay.")
MIXED_THRESHOLD = 0.8
MAX_WINDOW_TOKENS = 512


class Original(Protocol):
    """The user's model, in whatever form it came."""

    tokenizer_json: str
    pad_id: int
    max_tokens: int

    def write_graph(self, path: Path) -> None: ...

    def logits(self, review: str, second_texts: list[str]) -> list[list[float]]:
        """The outputs for the review paired with each text, tokenized as its owner would."""


def longest_window(original: Original, config: dict[str, Any]) -> int:
    # RoBERTa and MPNet number their positions from 2.
    positions = config.get("max_position_embeddings") or MAX_WINDOW_TOKENS + 2
    return int(min(MAX_WINDOW_TOKENS, original.max_tokens, positions - 2))


def write_folder(
    original: Original,
    folder: Path,
    name: str,
    outputs: list[str],
    window_tokens: int,
    hypotheses: Sequence[str],
) -> ModelFolder:
    original.write_graph(folder / GRAPH)
    (folder / TOKENIZER).write_bytes(original.tokenizer_json.encode())
    tokenizer, graph = Core.from_file(folder / TOKENIZER), Graph(folder / GRAPH)
    settings = {"outputs": outputs, **describe_graph(graph, tokenizer, original.pad_id)}
    if settings["output_count"] != len(outputs):
        raise InputError(
            "unclear_labels",
            f"The graph has {settings['output_count']} outputs, but there are {len(outputs)} labels "
            f"({', '.join(outputs)}). Give each output its label with --labels.",
        )
    window_tokens = min(window_tokens, settings["fixed_length"] or window_tokens)
    _try_extremes(Classifier(settings, tokenizer, graph), tokenizer, window_tokens)

    if "entailment" in outputs:
        kind, labels = "nli", list[str](SENTIMENTS)
        settings["hypotheses"] = dict(zip(SENTIMENTS, hypotheses or HYPOTHESES, strict=True))
    else:
        kind, labels = "pairs", [label for label in (*SENTIMENTS, "not_mentioned") if label in outputs]
    abilities = ["not_mentioned"] if "not_mentioned" in labels else []
    limits = {"window_tokens": window_tokens}
    return ModelFolder.seal(
        folder, Manifest(name, kind, labels, abilities, limits, MIXED_THRESHOLD, settings)
    )


def compare(original: Original, folder: ModelFolder, track: Track) -> Agreement:
    """The exported side goes through its scorer, so its tokenizer, layout and batches are judged too."""
    questions = questions_for(folder.manifest)
    pairs = _fitted(samples(), folder, questions)
    tokenizer = Core.from_file(folder.path / TOKENIZER, escape_special_tokens=True)
    asked = [Question(Tokens(text, tokenizer), [Name(Aspect(name), name, [], [])]) for text, name in pairs]
    before, after = [], []
    with running("the sample pairs"):
        answers = load_scorer(folder, tokenizer).answer(asked, None)
        for (text, aspect), [verdict] in zip(track(pairs), answers, strict=True):
            sentiment, presence = questions.reading(original.logits(text, questions.second_texts(aspect)))
            before.append([*(share * presence for share in sentiment), 1 - presence])
            after.append([verdict.scores.get(label, 0.0) for label in (*SENTIMENTS, "not_mentioned")])
    return Agreement.between(before, after)


def _try_extremes(classifier: Classifier, tokenizer: Core, window_tokens: int) -> None:
    """Fails now on what would otherwise fail on some review in production."""
    special = {id_ for id_, token in tokenizer.backend.get_added_tokens_decoder().items() if token.special}
    last = max(set(tokenizer.backend.get_vocab().values()) - special)
    with running("the last token of its vocabulary"):
        classifier.logits([([last], [last])])
    with running(f"a row of {window_tokens} tokens", "Lower --window-tokens."):
        classifier.logits([([last] * (window_tokens - tokenizer.special_count(pair=True) - 1), [last])])


def _fitted(pairs: list[Sample], folder: ModelFolder, questions: Questions) -> list[Sample]:
    """Each review shortened to one window, which is all that the original can read."""
    tokenizer = Core.from_file(folder.path / TOKENIZER)
    window_tokens = folder.manifest.limits["window_tokens"]
    fitted = []
    for text, aspect in pairs:
        taken = max(len(tokenizer.encode(second_text)) for second_text in questions.second_texts(aspect))
        room = window_tokens - tokenizer.special_count(pair=True) - taken
        if room >= MIN_REVIEW_TOKENS:
            while len(offsets := tokenizer.encode(text).offsets) > room:
                text = text[: min(offsets[room][0], len(text) - 1)].rstrip()
            fitted.append((text, aspect))
    if 2 * len(fitted) < len(pairs):
        raise ModelError(
            "model_invalid",
            f"A window of {window_tokens} tokens leaves no room for a review. Raise --window-tokens.",
        )
    return fitted
