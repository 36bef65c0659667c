"""What `teach` learnt about each aspect: a correction to the model's odds, from its state at the name."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aspectlite.errors import ModelError
from aspectlite.models.folder import LESSONS, ModelFolder
from aspectlite.scoring.verdicts import Reading

# A verdict is three choices: mentioned or not; if so, neutral or not; and if not, negative or positive.
CHOICES = ("mentioned", "neutral", "negative")
_MAX_SHIFT = 30.0

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Lesson:
    wording: str  # the state depends on it, so the aspect is always asked in these words
    weights: Array  # a row for each choice: a weight for each number of the state, then an intercept
    # For each window of a random sample that taught it, what takes that review's own lesson away again.
    held_out: Mapping[str, Array]

    def shifts(self, state: NDArray[np.float32], window: Sequence[int]) -> list[float]:
        """What to add to each choice's log odds. `window` is its tokens."""
        shifts = self.weights[:, :-1] @ state + self.weights[:, -1]
        if self.held_out:
            shifts += self.held_out.get(window_key(window), 0.0)
        return list(shifts.tolist())

    def to_json(self) -> dict[str, object]:
        held_out = {key: shifts.round(6).tolist() for key, shifts in self.held_out.items()}
        return {"wording": self.wording, "weights": self.weights.round(6).tolist(), "held_out": held_out}


def window_key(window: Sequence[int]) -> str:
    return hashlib.blake2b(repr(list(window)).encode(), digest_size=8).hexdigest()


def corrected(reading: Reading, shifts: Sequence[float]) -> Reading:
    positive, negative, neutral = reading.sentiment
    presence = _shifted(reading.presence, 1 - reading.presence, shifts[0])
    neutral = _shifted(neutral, positive + negative, shifts[1])
    negative = _shifted(negative, positive, shifts[2]) * (1 - neutral)
    return Reading((max(1 - neutral - negative, 0.0), negative, neutral), presence)


def _shifted(yes: float, no: float, shift: float) -> float:
    yes *= math.exp(min(max(shift, -_MAX_SHIFT), _MAX_SHIFT))
    return yes and yes / (yes + no)


def read_lessons(folder: ModelFolder) -> dict[str, Lesson]:
    """By each aspect's `name_key`."""
    if not folder.manifest.lessons:
        return {}
    shape = (len(CHOICES), folder.manifest.settings["architecture"]["hidden_size"] + 1)
    try:
        return {
            name: Lesson(
                lesson["wording"],
                np.array(lesson["weights"], float).reshape(shape),
                {key: np.array(row, float).reshape(len(CHOICES)) for key, row in lesson["held_out"].items()},
            )
            for name, lesson in json.loads((folder.path / LESSONS).read_bytes()).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            "model_invalid", f"{folder.path / LESSONS} holds no lessons for this model. Teach it again."
        ) from error
