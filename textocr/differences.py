"""How one person's words differ from the right ones, or from another person's."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from textocr import geometry
from textocr.crops import sides
from textocr.word import Points, Word

# Intersections over union: from which two outlines are of one word, and from which they agree.
_SAME_WORD, TIGHT = 0.3, 0.6
# The share of a piece that must lie within the outline that it is a piece of.
_WITHIN = 0.6


class Fault(StrEnum):
    MISSING = "missing"
    EXTRA = "extra"
    LOOSE = "loose"
    DIRECTION = "direction"
    TEXT = "text"
    LEGIBILITY = "legibility"
    SPLIT = "split"  # it should be several words
    MERGE = "merge"  # it should be one word with its neighbour


class Match(NamedTuple):
    """Indices of a given word and of the right one. With no fault, they agree."""

    given: int | None
    right: int | None
    fault: Fault | None


@dataclass(frozen=True)
class Suspicion:
    """Why a word may be wrong or, with no index, why one may be missing."""

    index: int | None
    points: Points
    text: str  # as typed; of a missing word, as read
    reason: str  # a `Fault`, or "none"
    detail: str  # a sentence for the auditor
    proposal: Word | None  # the word as it should be, if that is known
    score: float  # from 0 to 1


def compare(given: Sequence[Word], right: Sequence[Word], tight: float = TIGHT) -> list[Match]:
    """Every word of either side is in at least one match."""
    ours, theirs = set(range(len(given))), set(range(len(right)))
    overlaps = geometry.overlaps([w.points for w in given], [w.points for w in right])
    overlaps.sort(key=lambda overlap: -overlap.of_union)
    matches: list[Match] = []

    def take(found: Sequence[Match]) -> None:
        matches.extend(found)
        ours.difference_update(match.given for match in found)
        theirs.difference_update(match.right for match in found)

    def pair_off(least: float) -> None:
        for a, b, of_union, _, _ in overlaps:
            if of_union >= least and a in ours and b in theirs:
                take([Match(a, b, _fault(given[a], right[b], loose=of_union < tight))])

    pair_off(TIGHT + 0.15)
    for fault in (Fault.SPLIT, Fault.MERGE):
        pieces = defaultdict(list)
        for a, b, _, of_first, of_second in overlaps:
            whole, within = (a, of_second) if fault == Fault.SPLIT else (b, of_first)
            if within >= _WITHIN and a in ours and b in theirs:
                pieces[whole].append(Match(a, b, fault))
        take([match for group in pieces.values() if len(group) > 1 for match in group])
    pair_off(_SAME_WORD)
    matches += [Match(a, None, Fault.EXTRA) for a in sorted(ours)]
    return matches + [Match(None, b, Fault.MISSING) for b in sorted(theirs)]


def _fault(given: Word, right: Word, *, loose: bool) -> Fault | None:
    if given.legible != right.legible:
        return Fault.LEGIBILITY
    if right.legible and (_heading(given) * _heading(right).conjugate()).real < 0.5:
        return Fault.DIRECTION
    if given.text != right.text:
        return Fault.TEXT
    return Fault.LOOSE if loose else None


def _heading(word: Word) -> complex:
    top, bottom = sides(word.points)
    way = complex(*(top[-1] - top[0] + bottom[-1] - bottom[0]))
    return way / (abs(way) or 1)


class Agreement(NamedTuple):
    """Counts, which add up over images. Words that the right side could not read do not count."""

    agreed: int  # in outline, direction and text, case included
    found: int  # as one word, whatever its faults
    given: int
    right: int

    @classmethod
    def total(cls, parts: Iterable["Agreement"]) -> "Agreement":
        return cls(*map(sum, zip((0, 0, 0, 0), *parts, strict=True)))

    @property
    def f(self) -> float:
        return self._f(self.agreed)

    @property
    def outlines_f(self) -> float:
        return self._f(self.found)

    def _f(self, hits: int) -> float:
        return 2 * hits / (self.given + self.right) if self.given + self.right else 1.0


def grade(given: Sequence[Word], right: Sequence[Word]) -> list[Match]:
    """The matches about words that can be read: people rightly differ over the others."""
    return [
        match
        for match in compare(given, right)
        if (given[match.given or 0] if match.right is None else right[match.right]).legible
    ]


def agreement(matches: Sequence[Match]) -> Agreement:
    """Of the matches that `grade` gives."""
    whole = (None, Fault.LOOSE, Fault.DIRECTION, Fault.TEXT, Fault.LEGIBILITY)
    return Agreement(
        sum(match.fault is None for match in matches),
        sum(match.fault in whole for match in matches),
        len({match.given for match in matches} - {None}),
        len({match.right for match in matches} - {None}),
    )
