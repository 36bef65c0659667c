"""The shipped model's stored answers to one list, which every way in must give.

After a change of weights, write them anew with `python -m tests.reference`, and read the difference.
"""

import json
from pathlib import Path

import pytest

from aspectlite import Analyzer

ASPECTS = [
    "price",
    {"name": "LOG-4", "description": "shipping, late or lost parcels"},
    {"name": "cable", "other_names": ["cord"]},
    {"name": "premium", "other_names": ["Zento plan"], "literal": True},
    "customer service",
]
TEXTS = [
    "Far too expensive, and my parcel came three weeks late.",
    "I love the Zento plan.",
    "THE CORD IS FLIMSY 😡",
    "Great value for money. Support answered in minutes and were lovely.",
    "It is a kettle.",
    "Arrived the next day, thanks! Sturdy cable.",
]
_NAMES = [aspect if isinstance(aspect, str) else aspect["name"] for aspect in ASPECTS]
_STORED = Path(__file__).with_suffix(".json")


def verdicts_in(result):
    """Of a result as JSON holds it."""
    return [[verdict["aspect"], verdict["label"], verdict["confidence"]] for verdict in result["aspects"]]


def verdicts_in_wide(row):
    return [[name, row[f"{name}_label"], float(row[f"{name}_confidence"])] for name in _NAMES]


def assert_is_reference(answers):
    # Processors round differently in the last digit, and 8-bit arithmetic magnifies that.
    assert list(answers) == [
        [[name, label, pytest.approx(confidence, abs=0.03)] for name, label, confidence in verdicts]
        for verdicts in json.loads(_STORED.read_bytes())
    ]


if __name__ == "__main__":
    lines = (json.dumps(verdicts_in(result.to_dict())) for result in Analyzer().score_many(TEXTS, ASPECTS))
    _STORED.write_text("[\n" + ",\n".join(lines) + "\n]\n")
