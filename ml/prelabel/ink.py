"""Fit a ribbon to the ink of its letters.

The detector draws straight bands across curved lines and says little about a word's height. Letters
are mostly blots of one colour, though, so where they stand out they give both. Where they do not,
the result is wrong, and callers check it with the recogniser or against the ribbon that they gave.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.prelabel.ribbon import Pixels, Ribbon
from ml.prelabel.views import View

type Mask = NDArray[np.bool_]
type Values = NDArray[np.float64]

_ROWS, _ABOVE = 40, 20  # of the strip: for the ribbon's own height, and for each margin


@dataclass(frozen=True)
class Ink:
    ribbon: Ribbon
    match: float  # from 0 to 1: how well the blots agree with the letters that were read


def follow(picture: Image.Image, view: View, reach: float = 0) -> Ink | None:
    """Hug the letters that a view shows, and any up to `reach` heights past its ends."""
    ribbon, anchors = view.ribbon, view.anchors
    if not len(anchors):
        return None
    wide = ribbon.grown(reach + 0.5, _ABOVE / _ROWS)
    strip = wide.cut(picture, _ROWS + 2 * _ABOVE)
    rows, columns = strip.shape[:2]
    own = columns * ribbon.aspect / (ribbon.aspect + 2 * reach + 1)
    anchors = (columns - own) / 2 + anchors * own
    pitch = np.median(np.diff(anchors)) if len(anchors) > 1 else min(own, _ROWS)
    start, end = max(int(anchors[0] - pitch / 2), 0), int(anchors[-1] + pitch / 2) + 2
    match, ink = max(
        (
            _letters(mask, anchors, pitch, reach * _ROWS)
            for mask in _masks(strip, strip[_ABOVE:-_ABOVE, start:end])
        ),
        key=itemgetter(0),
    )
    mask = ink()
    inked = np.flatnonzero(mask.any(axis=0))
    if match <= 0.15 or len(inked) < 4:
        return None
    pixels = mask[:, inked]
    tops, bottoms = pixels.argmax(axis=0), rows - pixels[::-1].argmax(axis=0)
    # A letter that was read is kept even if it left no blot.
    first, last = min(inked[0], anchors[0] - pitch / 4), max(inked[-1] + 1, anchors[-1] + pitch / 4)
    along = np.linspace(first, last, 33)
    top, bottom = (
        wide.at(along / columns, side / rows) for side in _envelope(inked, tops, bottoms, along)
    )
    spine, across = (top + bottom) / 2, bottom - top
    square = np.abs((across / np.exp(1j * np.angle(np.gradient(spine)))).imag)
    return Ink(Ribbon.around(spine, square), match)


def tightened(picture: Image.Image, word: View) -> tuple[Ribbon, float]:
    """A word's outline, with the margin that people leave, and the match of its ink or else 0."""
    found = follow(picture, word)
    if found and found.match > 0.4:
        pixel = 1 / found.ribbon.height
        return _plumb(picture, found.ribbon.grown(0.06 + pixel, 0.07 + pixel)), found.match
    return _plumb(picture, word.ribbon.grown(0, -0.05)), 0


def _plumb(picture: Image.Image, ribbon: Ribbon) -> Ribbon:
    """With upright ends, if it slopes but its strokes are upright: a word seen at an angle."""
    if not 0.06 < abs(ribbon.heading) < 0.9 or abs(ribbon.bend) > 0.4:
        return ribbon
    half = 0.5j * np.abs(ribbon.bottom - ribbon.top) / np.cos(ribbon.heading)
    upright = Ribbon(ribbon.spine - half, ribbon.spine + half)

    def strokes(one: Ribbon) -> float:
        strip = one.cut(picture, 24, one.height / ribbon.height).sum(axis=2, dtype=float)
        return float((np.diff(strip, axis=1).sum(axis=0) ** 2).mean())

    return max(ribbon, upright, key=strokes)


def _masks(strip: Pixels, sample: Pixels) -> Iterator[Mask]:
    """Ways to part ink from ground, along the two axes on which the sample's colours vary most."""
    colours = sample[::2, ::2].reshape(-1, 3).astype(np.float32)
    spreads, axes = np.linalg.eigh(np.cov(colours.T))
    for axis in (2, 1) if spreads[1] > 0.02 * spreads[2] else (2,):
        shades = colours @ axes[:, axis]
        levels = strip.astype(np.float32) @ axes[:, axis].astype(np.float32)
        middle = shades.mean()
        for _ in range(4):
            dark, light = shades[shades <= middle], shades[shades >= middle]
            low, high = (part.mean() if len(part) else middle for part in (dark, light))
            middle = (low + high) / 2
        for share in (0.5, 0.75, 0.95):
            yield levels > low + share * (high - low)
            yield levels < high - share * (high - low)


def _letters(
    mask: Mask, anchors: Values, pitch: float, reach: float
) -> tuple[float, Callable[[], Mask]]:
    """How well the blots of a mask match the letters read at `anchors`, and those that do.

    Only the best mask's blots are ever needed, so they are drawn on demand.
    """
    rows, columns = mask.shape
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    left, top, width, height, area = stats.T
    right, bottom = left + width, top + height
    inside = np.minimum(bottom, rows - _ABOVE) - np.maximum(top, _ABOVE)
    whole = (top > 0) & (bottom < rows) & (left > 0) & (right < columns)
    tall = (height > min(0.5 * pitch, 0.4 * _ROWS)) & (height > 0.15 * _ROWS)
    blots = np.flatnonzero(whole & tall & (inside > 0.4 * height) & (area > 0.12 * width * height))
    blots = blots[blots > 0]
    if not len(blots):
        return 0, mask.copy
    left, right, width, height = left[blots], right[blots], width[blots], height[blots]
    off = np.maximum(left - anchors[:, None], anchors[:, None] - right) / pitch
    # Letters that have run together count for less, and so do the holes in letters.
    alone = np.where(width < 1.6 * pitch, 1, 0.65) * (width / (0.6 * pitch)).clip(0.5, 1)
    size = np.sqrt(height / min(0.6 * _ROWS, 1.2 * pitch)).clip(0, 1.1) / 1.1
    fits = (1 - 3 * off).clip(0, 1) * alone * size * (inside[blots] / height) ** 2
    best, worth = fits.argmax(axis=1), fits.max(axis=1)
    if not worth.any():
        return 0, mask.copy
    usual = np.median(height[best[worth > 0]])
    alike = (height > 0.55 * usual) & (height < 1.7 * usual)
    near = (right > anchors[0] - 0.3 * pitch - reach) & (left < anchors[-1] + 0.3 * pitch + reach)
    # Of blots above one another, only the one that matches a letter belongs to the line.
    middles = (left + right) / 2 + 1j * (top[blots] + height / 2)
    matched = middles[best[worth > 0]]
    level = np.abs(middles.imag - np.interp(middles.real, np.sort(matched.real), matched.imag))
    kept = np.zeros(len(stats), dtype=bool)
    kept[blots[alike & near & (level < 0.5 * usual)]] = True
    return float((worth * alike[best]).mean()), lambda: kept[np.asarray(labels, dtype=int)]


def _envelope(
    x: NDArray[np.intp], tops: NDArray[np.intp], bottoms: NDArray[np.intp], along: Values
) -> tuple[Values, Values]:
    """Smooth curves over and under the inked columns `x`, which ascenders do not bend."""
    size = np.quantile(bottoms - tops, 0.8)
    starts = np.flatnonzero(np.diff((x - x[0]) // max(0.7 * size, 4), prepend=-1))
    counts = np.diff(starts, append=len(x))
    top, bottom = np.minimum.reduceat(tops, starts), np.maximum.reduceat(bottoms, starts)
    middle, half = along.mean(), (along[-1] - along[0]) / 2
    u, out = (np.add.reduceat(x, starts) / counts - middle) / half, (along - middle) / half
    size = np.median(bottom - top)

    def terms(u: Values, side: float, degree: int) -> Values:
        """Both sides share a shape, and may draw apart steadily."""
        shape = np.polynomial.legendre.legvander(u, degree)
        return np.column_stack([shape, np.full(len(u), side), side * u * (len(starts) > 5)])

    best = np.inf, np.zeros(3), 0
    for degree in range(min(len(starts) // 2, 4) + 1):
        design = np.vstack([terms(u, -0.5, degree), terms(u, 0.5, degree)])
        target, trust = np.concatenate([top, bottom]), np.tile(counts / counts.max(), 2)
        weights, ridge = trust, np.diag([1e-6] * (degree + 2) + [0.15])
        for _ in range(5):
            weighted = design.T * weights
            fit = np.linalg.solve(weighted @ design + ridge, weighted @ target)
            misses = ((target - design @ fit) / (0.08 * size)) ** 2
            weights = trust / (1 + misses)
        cost = (trust * np.log1p(misses)).sum() + 1.5 * degree
        if cost < best[0]:
            best = cost, fit, degree
    _, fit, degree = best
    out = out.clip(u[0] - size / half, u[-1] + size / half)
    over = np.quantile(top - terms(u, -0.5, degree) @ fit, 0.05)
    under = np.quantile(bottom - terms(u, 0.5, degree) @ fit, 0.95)
    return terms(out, -0.5, degree) @ fit + over, terms(out, 0.5, degree) @ fit + under
