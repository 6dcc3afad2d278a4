"""The paper's rules for a word, as far as they can be checked without looking at the photo.

The editor repeats them; tests/fixtures/rules.json pins both.
"""

import unicodedata
from collections.abc import Sequence
from enum import StrEnum

from textocr import geometry
from textocr.word import Legibility, Word

# Intersection over union from which two outlines are taken to be of one word.
DOUBLED = 0.7


class Breach(StrEnum):
    UNSOUND = "unsound"
    UNTRANSCRIBED = "untranscribed"
    SPACE = "space"
    NON_LATIN = "non_latin"
    DOUBLED = "doubled"


ADVICE = {
    Breach.UNSOUND: "The outline crosses itself or has no area.",
    Breach.UNTRANSCRIBED: "The word has no text.",
    Breach.SPACE: "A word has no spaces: each word gets its own outline.",
    Breach.NON_LATIN: "Only Latin words are transcribed.",
    Breach.DOUBLED: "Another outline covers the same word.",
}
# The others are pointed out, and may be submitted all the same.
BLOCKING = (Breach.UNSOUND, Breach.UNTRANSCRIBED)


def is_latin(text: str) -> bool:
    """Digits, punctuation and letter-like signs such as µ and º belong to every script."""
    return text.isascii() or not any(
        letter.isalpha() and letter not in "ªºµʹʻʼℓ" and "LATIN" not in unicodedata.name(letter, "")
        for letter in text
    )


def breaches(words: Sequence[Word]) -> list[list[Breach]]:
    """The rules that each word of one image breaks."""
    outlines = [word.points for word in words]
    overlaps = geometry.overlaps(outlines, outlines)
    doubled = {o.first for o in overlaps if o.first != o.second and o.of_union >= DOUBLED}
    found = []
    for n, (word, sound) in enumerate(zip(words, geometry.are_sound(outlines), strict=True)):
        broken = {
            Breach.UNSOUND: not sound,
            Breach.UNTRANSCRIBED: word.legibility == Legibility.UNTRANSCRIBED,
            Breach.SPACE: len(word.text.split()) > 1,
            Breach.NON_LATIN: not is_latin(word.text),
            Breach.DOUBLED: n in doubled,
        }
        found.append([breach for breach, is_broken in broken.items() if is_broken])
    return found
