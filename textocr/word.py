"""The word: one outline, and what it says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from textocr import limits
from textocr.errors import InputError

# x1, y1, x2, y2, ... in pixels of the upright photo, clockwise from the word's own top-left.
type Points = tuple[float, ...]

# Far outside any photo, yet small enough that areas and float32 stay exact to the pixel.
_MAX_COORDINATE = 1e6
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Legibility(StrEnum):
    LEGIBLE = "legible"
    ILLEGIBLE = "illegible"
    NON_LATIN = "non_latin"
    UNTRANSCRIBED = "untranscribed"


@dataclass(frozen=True, slots=True)
class Word:
    """Only a legible word has text. The others are don't-care in training and scoring."""

    points: Points
    text: str = ""
    legibility: Legibility = Legibility.LEGIBLE
    vertical: bool = False

    @property
    def legible(self) -> bool:
        return self.legibility == Legibility.LEGIBLE

    def fields(self) -> dict[str, Any]:
        """For JSON. `make_word(**fields)` gives the word back."""
        return {
            "points": self.points,
            "text": self.text,
            "legibility": self.legibility,
            "vertical": self.vertical,
        }


def check_text(text: str) -> str:
    """Refuse characters that neither PostgreSQL nor a UTF-8 file can hold."""
    if found := _UNSTORABLE.search(text):
        raise InputError(f"the text holds U+{ord(found[0]):04X}, which is not a character")
    return text


def make_word(
    points: Iterable[float],
    text: str,
    legibility: Legibility = Legibility.LEGIBLE,
    vertical: bool = False,
) -> Word:
    """A word within the limits, its points rounded to the two decimals that exports keep."""
    rounded = tuple(map(float, points))
    if not all(map(float.is_integer, rounded)):  # most are, and rounding is slow
        rounded = tuple([round(value, 2) for value in rounded])
    count, odd = divmod(len(rounded), 2)
    if odd:
        raise InputError(f"an outline needs x, y pairs, but has {len(rounded)} numbers")
    if not 3 <= count <= limits.MAX_WORD_POINTS:
        raise InputError(f"an outline needs 3 to {limits.MAX_WORD_POINTS} points, but has {count}")
    if not all(map(_MAX_COORDINATE.__ge__, map(abs, rounded))):
        raise InputError("a coordinate is not a pixel position")
    if len(check_text(text)) > limits.MAX_WORD_CHARACTERS:
        raise InputError(f"the text is longer than {limits.MAX_WORD_CHARACTERS} characters")
    if legibility == Legibility.LEGIBLE and not text.strip():
        legibility = Legibility.UNTRANSCRIBED
    return Word(rounded, text if legibility == Legibility.LEGIBLE else "", legibility, vertical)
