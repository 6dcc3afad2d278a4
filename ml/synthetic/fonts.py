"""Every font that is installed as a `fontpkg-*` package, as bitmaps of its glyphs."""

from functools import cache
from threading import Lock
from typing import NamedTuple

import fontpkg
import numpy as np
from fontpkg.pil import truetype
from numpy.typing import NDArray

from textocr.errors import InputError

SIZE = 40  # pixels to the em

_WEIGHTS = (300, 400, 500, 700, 900)
_ITALIC_SHARE = 0.15
# Plain faces outnumber ornate ones on signs, so they are drawn this many times as often.
_PLAIN = {"arimo": 5, "montserrat": 2, "jost": 2, "oswald": 2, "pt-serif": 3, "pt-sans-narrow": 2}
_DRAWING = Lock()  # a FreeType face must not be used by two threads at once


class Glyph(NamedTuple):
    ink: NDArray[np.uint8]
    left: int  # from the pen
    top: int  # from the baseline
    advance: float


class Typeface:
    def __init__(self, family: str, weight: int, style: str) -> None:
        self._font = truetype(family, SIZE, weight, style, nearest=True)
        self._glyphs: dict[str, Glyph | None] = {}
        self._absent = self._draw("\uffff").ink

    def glyph(self, character: str) -> Glyph | None:
        """None if the font lacks it."""
        if character not in self._glyphs:
            glyph = self._draw(character)
            has = glyph.ink.any() and not np.array_equal(glyph.ink, self._absent)
            self._glyphs[character] = glyph if has else None
        return self._glyphs[character]

    def _draw(self, character: str) -> Glyph:
        with _DRAWING:
            mask, (left, top) = self._font.getmask2(character, "L", anchor="ls")
            advance = self._font.getlength(character)
        ink = np.array(mask, np.uint8).reshape(mask.size[::-1])
        rows, columns = np.flatnonzero(ink.any(1)), np.flatnonzero(ink.any(0))
        if not len(rows):
            return Glyph(ink, left, top, advance)
        ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Glyph(ink, left + int(columns[0]), top + int(rows[0]), advance)


@cache
def typefaces() -> tuple[list[Typeface], NDArray[np.float64]]:
    """Each weight and style of each family, and the running total of their shares."""
    faces, shares = [], []
    for name, family in sorted(fontpkg.families().items()):
        weights = [w for w in _WEIGHTS if any(file.covers(w) for file in family.files)] or [400]
        for style in family.styles:
            share = _PLAIN.get(name, 1) * (_ITALIC_SHARE if style == "italic" else 1)
            faces += [Typeface(name, weight, style) for weight in weights]
            shares += [share / len(weights)] * len(weights)
    if not faces:
        raise InputError("No font is installed for generated text; install the `ml` extra.")
    return faces, np.cumsum(shares)


def typeface(rng: np.random.Generator) -> Typeface:
    faces, totals = typefaces()
    return faces[totals.searchsorted(rng.random() * totals[-1])]
