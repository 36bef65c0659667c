"""Scored reviews that are made up, so that the right figures are known."""

import json
import random
from datetime import date, timedelta

from click.testing import CliRunner

from aspectlite.cli import main
from aspectlite.files.columns import Columns
from aspectlite.files.facets import Choices
from aspectlite.files.records import from_line
from aspectlite.files.scored import ScoredFile
from aspectlite.findings.reviews import gather

CODES = [
    "the code never arrives",
    "the SMS code does not arrive",
    "I never receive the code",
    "no code ever arrives",
]
FACES = ["the fingerprint is not recognised", "it rejects my fingerprint", "fingerprint unlock fails"]
ADS = ["There are too many ads", "The ads are annoying", "Ads pop up constantly", "The ads are unbearable"]


def line(text, labels, evidence=None, **columns):
    """`evidence`, or else the text's first word, is each verdict's."""
    words = evidence or text.split()[0]
    span = {"text": words, "start": text.index(words), "end": text.index(words) + len(words)}
    rest = {"confidence": 0.9, "scores": {}, "mentions": []}
    verdicts = [
        {"aspect": name, "label": label, **rest, "evidence": [] if label == "not_mentioned" else [span]}
        for name, label in labels.items()
    ]
    return {"text": text, "aspects": verdicts, **columns}


def day(number):
    return str(date(2025, 1, 1) + timedelta(number))


def app_reviews():
    """Of 200: 32 wait for a code, all lately; 18 fail by fingerprint; 12 hate the ads; 8 only curse."""
    chance = random.Random(0)

    def one(text, login, stars, days, evidence=None):
        when = chance.choice(days)
        labels = {"login": login, "design": "positive" if stars == 5 else "not_mentioned"}
        return line(
            text, labels, evidence, date=day(when), stars=stars, version="2.10" if when >= 70 else "2.9"
        )

    always, lately = range(100), range(70, 100)
    return [
        *(one(f"I liked this app a lot, but {said}.", "negative", 1, lately, said) for said in CODES * 8),
        *(one(f"{said}. The colours are fine.", "negative", 2, always, said) for said in FACES * 6),
        one("My grandmother's maiden name is too short.", "negative", 2, always),
        *(one(f"{said}.", "not_mentioned", 1, always) for said in ADS * 3),
        *(one(said, "not_mentioned", 1, always) for said in ["Worst app ever!", "I hate this app."] * 4),
        *(one(f"Beautiful, for the {number}th time.", "not_mentioned", 5, always) for number in range(129)),
    ]


def gathered(lines, **choices):
    rows = [from_line(number, one, Columns()) for number, one in enumerate(lines, start=1)]
    return gather(ScoredFile(Columns(tuple(rows[0].values)), iter(rows)), Choices(**choices))


def report(folder, lines, *options, status=0):
    """Runs the command, whose page is scored.html unless the options name another."""
    (folder / "scored.jsonl").write_text("".join(json.dumps(one) + "\n" for one in lines))
    result = CliRunner().invoke(
        main, ["report", *map(str, (folder / "scored.jsonl", *options))], catch_exceptions=False
    )
    assert result.exit_code == status, result.stderr
    return result.stderr
