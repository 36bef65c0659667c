"""Ways of writing that real rows hold too seldom: headings, scores, bullets, emoji and typos.

data/forms.toml holds the pieces.
"""

import random
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from aspectlite.evaluation.labels import Labelled, Places
from scripts.recipe.lists import meaningless
from scripts.recipe.mixing import echoes

_UNDER_A_HEADING = 0.08
_MISSPELT = 0.07
_A_BRAND = 0.08
_LONG_WORD = re.compile(r"[a-z]{5,}")
_SIDES = ("positive", "negative")

# Words, and the thing that they speak of with its label, if they carry a verdict.
_Part = str | tuple[str, str, str]


class Forms:
    def __init__(self, path: Path, chance: random.Random) -> None:
        self._pieces = tomllib.loads(path.read_text(encoding="utf-8"))
        self._chance = chance

    def vary(self, row: Labelled) -> Labelled:
        """Now and then, the row with typos or under a heading. Neither changes its labels."""
        if self._chance.random() < _MISSPELT:
            row = self.misspelt(row)
        if self._chance.random() < _UNDER_A_HEADING:
            labels = set(row.aspects.values()) - {"not_mentioned"}
            side = labels.pop() if len(labels) == 1 and labels <= set(_SIDES) else "open"
            if side in _SIDES and self._chance.random() < 0.25:  # people praise under "Cons" too
                side = self._chance.choice(["open", *_SIDES])
            row = _edited(row, 0, 0, self._heading(side))
        return row

    def invent(self) -> Labelled:
        """A short review of a few things of one trade, asked about those and about others."""
        chance = self._chance
        things = chance.sample(chance.choice(self._pieces["trades"]).split(", "), 6)
        if chance.random() < _A_BRAND:  # a name that means nothing still counts where it is spelt
            things[chance.choice([0, 0, 1, 2])] = meaningless(chance)
        spoken = things[: chance.choice([1, 1, 2, 2, 3, 3, 4])]
        form = chance.choices([self._headed, self._marked, self._questioned], [5, 6, 1])[0]
        text, evidence = "", dict[str, Places]()
        labels = dict.fromkeys(things[: len(spoken) + 2], "not_mentioned")
        for part in form(spoken, things[len(spoken)]):
            if isinstance(part, tuple):
                part, thing, labels[thing] = part
                evidence[thing] = ((len(text), len(text) + len(part)),)
            text += part
        # "wait/queues" is written as either, and asked as either.
        names = {thing: self._spelling(thing) for thing in labels}
        return Labelled(
            text.strip(),
            {names[thing]: label for thing, label in labels.items()},
            evidence={names[thing]: places for thing, places in evidence.items()},
        )

    def _headed(self, things: list[str], unspoken: str) -> list[_Part]:
        """Bare things under a heading or two, which may name something else."""
        chance, parts = self._chance, list[_Part]()
        cut = chance.randint(1, len(things))
        for side, group in zip(chance.sample(_SIDES, 2), (things[:cut], things[cut:]), strict=True):
            if group or chance.random() < 0.2:
                parts.append(self._heading(side, unspoken))
                for index, thing in enumerate(group):
                    parts += [chance.choice([", ", ", ", " and "]) if index else ""]
                    parts += [chance.choice(["", "", "the "]), (self._spelling(thing), thing, side)]
                parts += [
                    "" if group else chance.choice(self._pieces["nothing"]),
                    chance.choice(["\n", ". "]),
                ]
        return parts

    def _marked(self, things: list[str], _: str) -> list[_Part]:
        """Each thing beside a score, a sign or an emoji."""
        chance = self._chance
        marks: Mapping[str, list[str]] = chance.choice(self._pieces["marks"])
        pattern, gap = chance.choice(marks["patterns"]), chance.choice(marks["gaps"])
        parts: list[_Part] = [chance.choice(self._pieces["openings"]) if chance.random() < 0.35 else ""]
        for index, thing in enumerate(things):
            side = chance.choice([*_SIDES * 4, "neutral"] if "neutral" in marks else _SIDES)
            before, after = pattern.replace("THING", self._spelling(thing)).split("MARK")
            parts += [gap if index else "", before, (chance.choice(marks[side]), thing, side), after]
        return parts

    def _questioned(self, things: list[str], _: str) -> list[_Part]:
        """A question about each thing, whose answer is all verdict."""
        parts: list[_Part] = []
        for thing in things[:2]:
            kind, side = self._chance.choice(self._pieces["questions"]), self._chance.choice(_SIDES)
            question = self._chance.choice(kind["asked"]).replace("THING", self._spelling(thing))
            parts += [f"{question} ", (self._chance.choice(kind[side]), thing, side), "\n"]
        return parts

    def _heading(self, side: str, thing: str | None = None) -> str:
        headings = [text for text in self._pieces["headings"][side] if thing or "THING" not in text]
        heading: str = self._chance.choice(headings).replace("THING", self._spelling(thing or ""))
        return f"{heading} " if heading[-1] in "?." else f"{heading}: "

    def _spelling(self, thing: str) -> str:
        return self._chance.choice(thing.split("/"))

    def misspelt(self, row: Labelled) -> Labelled:
        """Typos fall most often in the words that matter."""
        for word in reversed(list(_LONG_WORD.finditer(row.text))):
            is_marked = any(start <= word.start() < end for at in row.evidence.values() for start, end in at)
            if self._chance.random() < (0.5 if is_marked or echoes(" ".join(row.aspects), word[0]) else 0.1):
                at = self._chance.randrange(word.start() + 1, word.end() - 1)
                first, second = row.text[at], row.text[at + 1]
                slips = [second, second, second + first, first * 2 + second]
                slips += [self._chance.choice("aeiu") + second] * 2 * (first in "aeiou")
                row = _edited(row, at, at + 2, self._chance.choice(slips))
        return row


def _edited(row: Labelled, start: int, end: int, text: str) -> Labelled:
    def moved(offset: int) -> int:
        return offset + len(text) - (end - start) if offset >= end else offset

    return replace(
        row,
        text=row.text[:start] + text + row.text[end:],
        evidence={name: tuple((moved(a), moved(b)) for a, b in at) for name, at in row.evidence.items()},
    )
