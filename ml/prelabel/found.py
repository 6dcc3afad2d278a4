"""What the pre-labeller answers with. Pages import this, so it needs no network or OpenCV."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from textocr.word import Legibility, Word

_FINAL = 0.35


@dataclass(frozen=True)
class Found:
    word: Word
    score: float  # roughly the chance that outline and text are both right


@dataclass(frozen=True)
class Reading:
    text: str  # after `turns`; empty unless legible
    score: float
    legibility: Legibility
    turns: int = 0  # quarter turns of the first corner, clockwise, that read clearly better
    alternatives: list[str] = field(default_factory=list)


def final(found: Iterable[Found]) -> list[Found]:
    """The legible words that are about as likely right as wrong, or better; best first."""
    kept = (one for one in found if one.word.legible and one.score >= _FINAL)
    return sorted(kept, key=lambda one: -one.score)
