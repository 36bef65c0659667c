"""The training loop, which is seeded and can be interrupted and resumed."""

import hashlib
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import torch
from torch import Tensor

from aspectlite.export.network import Network, Outputs
from aspectlite.export.one_pass import OnePassModel
from aspectlite.export.weights import Weights
from aspectlite.training.examples import Batch, Example, collate, group_by_length

HEADS_LEARNING_RATE = 5e-4
WARM_UP = 0.07
SECONDS_BETWEEN_CHECKPOINTS = 20

Item = TypeVar("Item")


class Track(Protocol):
    """Shows progress through a sequence, as rich's `Progress.track` does."""

    def __call__(self, sequence: Sequence[Item], /, *, description: str) -> Iterable[Item]: ...


def silently(sequence: Sequence[Item], /, *, description: str) -> Iterable[Item]:
    return sequence


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    batch_tokens: int
    dropout: float = 0.0
    frozen_layers: int = 0  # with any frozen, the embeddings are too
    gate_weight: float = 0.12  # of each gate's loss, beside the verdicts' 1


class Answers(NamedTuple):
    """Log probabilities, shaped like a batch's targets."""

    verdicts: Tensor
    tags: Tensor
    evidence: Tensor
    gates: Tensor  # (rows, questions, gates, 2): is absent, is mentioned


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware it is about three times as fast as float32; emulated, it is slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def load_network(model: OnePassModel, dropout: float = 0.0) -> Network:
    network = Network(model.shape, dropout)
    network.load_state_dict({name: torch.tensor(value) for name, value in model.weights.items()})
    return network.to(best_device())


def answer(network: Network, batch: Batch) -> Answers:
    device = batch.ids.device
    with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
        outputs = Outputs(*(head.float() for head in network(batch.ids, batch.positions, batch.groups)))
    verdicts = batch.pooling @ outputs.verdicts
    # A term is in the text, so `not_mentioned` is no answer to it.
    verdicts[..., 3] -= 1e4 * batch.is_term
    evidence = batch.pooling @ outputs.evidence_queries @ outputs.evidence_keys.mT
    evidence, gates = (
        torch.stack([torch.zeros_like(log_odds), log_odds], dim=-1)
        for log_odds in (evidence, batch.pooling @ outputs.gates)
    )
    return Answers(*(logits.log_softmax(-1) for logits in (verdicts, outputs.tags, evidence, gates)))


def fit(
    model: OnePassModel,
    examples: Sequence[Example],
    schedule: Schedule,
    seed: int,
    checkpoints: Path,
    track: Track,
) -> Weights:
    """One pass over the examples. Run again with the same arguments, it goes on from its last checkpoint."""
    network, device = load_network(model, schedule.dropout), best_device()
    optimiser = _optimiser(network, schedule)
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    batches = group_by_length(examples, schedule.batch_tokens, random.Random(seed))
    checkpoint = checkpoints / f"{_fingerprint(model, examples, (schedule, seed))}.pt"
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]

    saved_at = time.monotonic()
    warm_up_steps = WARM_UP * len(batches)
    for step in track(range(done, len(batches)), description="Resuming training" if done else "Training"):
        torch.manual_seed(seed + step)  # so that a resumed run drops out as an unbroken one would
        share = min((step + 1) / warm_up_steps, (len(batches) - step) / (len(batches) - warm_up_steps), 1)
        for group, rate in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = rate * share
        batch = collate([examples[index] for index in batches[step]], device)
        optimiser.zero_grad()
        torch.autograd.backward(_loss(answer(network, batch), batch, schedule.gate_weight))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        if time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(batches):
            checkpoints.mkdir(parents=True, exist_ok=True)
            unfinished = checkpoint.with_suffix(".part")
            torch.save(
                {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "done": step + 1},
                unfinished,
            )
            unfinished.replace(checkpoint)
            saved_at = time.monotonic()
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def _loss(answers: Answers, batch: Batch, gate_weight: float) -> Tensor:
    def cross_entropy(found: Tensor, wanted: Tensor) -> Tensor:
        return -(found * wanted).sum() / wanted.sum().clamp(min=1)

    of_names = batch.verdicts * ~batch.is_term[..., None]
    presence = torch.stack([of_names[..., 3], of_names[..., :3].sum(-1)], dim=-1)
    return (
        cross_entropy(answers.verdicts, batch.verdicts)
        + cross_entropy(answers.tags, batch.tags)
        + cross_entropy(answers.evidence, batch.evidence)
        + gate_weight * cross_entropy(answers.gates, presence[..., None, :])
    )


def _optimiser(network: Network, schedule: Schedule) -> torch.optim.AdamW:
    if schedule.frozen_layers:
        network.deberta.requires_grad_(False)
        layers = network.get_submodule("deberta.encoder.layer")
        for layer in list(layers.children())[
            min(schedule.frozen_layers, network.shape.num_hidden_layers - 1) :
        ]:
            layer.requires_grad_(True)
    encoder = [parameter for parameter in network.deberta.parameters() if parameter.requires_grad]
    heads = [parameter for name, parameter in network.named_parameters() if not name.startswith("deberta.")]
    groups: list[dict[str, Any]] = [{"params": encoder}, {"params": heads, "lr": HEADS_LEARNING_RATE}]
    return torch.optim.AdamW(groups, schedule.learning_rate, fused=True)


def _fingerprint(model: OnePassModel, examples: Sequence[Example], settings: object) -> str:
    """Names a checkpoint after what it was made from, so that no other run resumes from it."""
    digest = hashlib.sha256(repr(settings).encode())
    for name in sorted(model.weights):
        digest.update(model.weights[name].tobytes())
    for example in examples:
        labels = (example.verdicts > 0.5).tolist()
        digest.update(repr((example.review, example.names, example.terms, labels)).encode())
    return digest.hexdigest()[:16]
