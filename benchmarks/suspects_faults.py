"""Plant annotators' faults in right labels."""

import cmath
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

import numpy as np

from ml.prelabel.reading import turned
from ml.prelabel.ribbon import Ribbon, flat
from textocr import geometry
from textocr.differences import Fault
from textocr.word import Legibility, Points, Word

SHARE = 0.05  # of legible words
# How often each is planted: text, direction, outline, legibility and deletion equally.
KINDS = {
    "wrong character": 2,
    "dropped character": 2,
    "extra character": 2,
    "reversed": 6,
    "shifted": 3,
    "loose": 3,
    "false illegible": 6,
    "deleted": 6,
}
RARE_KINDS = {"quarter turn": 1, "stray mark": 0.3, "wrong case": 0.3, "no text there": 1}
FAULTS = {
    **{kind: Fault.TEXT for kind in KINDS if "character" in kind},
    **dict.fromkeys(("stray mark", "wrong case"), Fault.TEXT),
    **dict.fromkeys(("reversed", "quarter turn"), Fault.DIRECTION),
    **dict.fromkeys(("shifted", "loose"), Fault.LOOSE),
    "false illegible": Fault.LEGIBILITY,
    "deleted": Fault.MISSING,
    "no text there": Fault.EXTRA,
}


class Planted(NamedTuple):
    name: str
    position: int | None  # among the faulty words
    points: Points  # of the right word


@dataclass
class Planting:
    words: list[Word] = field(default_factory=list)
    faults: list[Planted] = field(default_factory=list)

    def fault_at(self, index: int | None, points: Points) -> Planted | None:
        """A word's fault or, with no index, the deleted word that an outline overlaps by half."""
        faults = [fault for fault in self.faults if fault.position == index]
        if index is not None or not faults:
            return next(iter(faults), None)
        pairs = geometry.overlaps([fault.points for fault in faults], [points])
        return next((faults[pair.first] for pair in pairs if pair.of_union > 0.5), None)


def plant(
    words: Sequence[Word],
    size: tuple[int, int],
    chance: Random,
    share: float = SHARE,
    kinds: Mapping[str, float] = KINDS,
) -> Planting:
    planting = Planting()
    for word in words:
        faulty: Word | None = word
        if word.legible and chance.random() < share:
            (kind,) = chance.choices(list(kinds), list(kinds.values()))
            faulty = None if kind == "deleted" else _spoilt(word, kind, size, chance)
            if faulty != word:
                index = len(planting.words) if faulty else None
                planting.faults.append(Planted(kind, index, word.points))
        if faulty:
            planting.words.append(faulty)
    return planting


def _spoilt(word: Word, kind: str, size: tuple[int, int], chance: Random) -> Word:
    if FAULTS[kind] == Fault.TEXT:
        return replace(word, text=_mistyped(word.text, kind, chance))
    if FAULTS[kind] == Fault.DIRECTION:
        turns = 2 if kind == "reversed" else chance.choice((1, 3))
        return replace(word, points=turned(word.points, turns))
    if FAULTS[kind] == Fault.LEGIBILITY:
        return Word(word.points, "", Legibility.ILLEGIBLE)
    ribbon, corners = Ribbon.of(word.points), np.reshape(word.points, (-1, 2)) @ np.array([1, 1j])
    middle = corners.mean()
    if kind == "no text there":
        corners += complex(chance.uniform(0, size[0]), chance.uniform(0, size[1])) - middle
    elif kind == "shifted":
        # Along the word, across it or both, by a quarter to a half of its size that way.
        way = cmath.rect(chance.uniform(0.25, 0.5), chance.randrange(8) * cmath.pi / 4)
        step = complex(way.real * ribbon.length, way.imag * ribbon.height)
        corners += step * cmath.rect(1, ribbon.heading)
    elif chance.random() < 0.5:
        corners = middle + (corners - middle) * chance.uniform(1.35, 1.9)
    else:
        margin = chance.uniform(0.25, 0.7)
        grown, along = ribbon.grown(margin, margin), np.linspace(0, 1, max(len(corners) // 2, 2))
        corners = np.concatenate([grown.at(along, 0), grown.at(along, 1)[::-1]])
    return replace(word, points=flat(corners.round(1)))


def _mistyped(text: str, kind: str, chance: Random) -> str:
    at = chance.choice([n for n, letter in enumerate(text) if letter.isalnum()] or [0])
    old = text[at]
    letters = string.ascii_uppercase if old.isupper() else string.ascii_lowercase
    other = chance.choice((string.digits if old.isdigit() else letters).replace(old, ""))
    new = {
        "wrong character": other,
        "dropped character": "" if len(text) > 1 else old,
        "extra character": chance.choice((old + other, other + old, old + old)),
        "stray mark": old + chance.choice(".,-'/;"),
        "wrong case": old.swapcase(),
    }[kind]
    return text[:at] + new + text[at + 1 :]
