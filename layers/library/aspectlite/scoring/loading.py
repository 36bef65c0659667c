"""Builds the scorer for a model folder."""

from collections.abc import Callable

from aspectlite.errors import ModelError
from aspectlite.models.folder import GRAPH, Manifest, ModelFolder
from aspectlite.models.graph import Graph
from aspectlite.scoring.one_pass import OnePassScorer
from aspectlite.scoring.pairs import PairScorer
from aspectlite.scoring.scorer import Scorer
from aspectlite.tokenizer.core import Core

_SCORERS: dict[str, Callable[[Manifest, Core, Graph], Scorer]] = {
    "one_pass": OnePassScorer,
    "pairs": PairScorer,
    "nli": PairScorer,
}


def load_scorer(folder: ModelFolder, tokenizer: Core) -> Scorer:
    kind = folder.manifest.kind
    if kind not in _SCORERS:
        raise ModelError(
            "model_too_new", f"{folder.path} holds a model of kind {kind!r}. Upgrade aspectlite."
        )
    graph = Graph(folder.path / GRAPH, is_optimised=bool(folder.manifest.settings.get("is_optimised")))
    return _SCORERS[kind](folder.manifest, tokenizer, graph)
