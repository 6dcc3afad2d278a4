"""What the pre-labeller answers with."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from textocr.word import Legibility, Word

THRESHOLD = 0.4


@dataclass(frozen=True)
class Found:
    word: Word
    score: float  # roughly the chance that outline and text are both right


@dataclass(frozen=True)
class Reading:
    text: str  # the best guess, even when it is too doubtful to offer
    score: float
    legibility: Legibility
    turns: int = 0  # quarter turns of the first corner, clockwise, that read clearly better
    alternatives: list[str] = field(default_factory=list)


def final(found: Iterable[Found]) -> list[Found]:
    """The legible words that are worth suggesting, best first."""
    kept = (one for one in found if one.word.legible and one.score >= THRESHOLD)
    return sorted(kept, key=lambda one: -one.score)
