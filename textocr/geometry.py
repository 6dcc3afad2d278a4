"""Outlines as shapes. Functions that take many outlines use Shapely's array operations."""

import cmath
import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from textocr.word import Points

type Shapes = NDArray[np.object_]


def _as_drawn(outlines: Sequence[Sequence[float]], *, truncate: bool = False) -> Shapes:
    if not outlines:
        return np.empty(0, dtype=object)
    # Closed by hand: Shapely needs four coordinates even when the first and third coincide.
    flat = np.fromiter(chain.from_iterable((*p, *p[:2]) for p in outlines), float)
    owner = np.repeat(np.arange(len(outlines)), [len(p) // 2 + 1 for p in outlines])
    corners = (np.trunc(flat) if truncate else flat).reshape(-1, 2)
    return np.asarray(shapely.polygons(shapely.linearrings(corners, indices=owner)))


def are_sound(outlines: Sequence[Points]) -> list[bool]:
    """Whether each outline has area and neither crosses nor touches itself.

    The editor repeats this rule; tests/fixtures/outlines.json pins both.
    """
    return list(shapely.is_valid(_as_drawn(outlines)).tolist())


def shapes(outlines: Sequence[Sequence[float]], *, truncate: bool = False) -> Shapes:
    """A valid shape for each outline: a bow tie becomes its two lobes, a flat outline is empty."""
    result = _as_drawn(outlines, truncate=truncate)
    broken = ~shapely.is_valid(result)
    result[broken] = shapely.make_valid(result[broken], method="structure", keep_collapsed=False)
    return result


class Overlap(NamedTuple):
    """Two outlines by index, and the area that they share as a part of each whole."""

    first: int
    second: int
    of_union: float
    of_first: float
    of_second: float


def overlaps(first: Sequence[Points], second: Sequence[Points]) -> list[Overlap]:
    these, those = shapes(first), shapes(second)
    a, b = shapely.STRtree(those).query(these, "intersects")
    shared = shapely.area(shapely.intersection(these[a], those[b]))
    own, other = shapely.area(these[a]), shapely.area(those[b])
    columns = a, b, shared / (own + other - shared), shared / own, shared / other
    return [Overlap(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def bounds(points: Points) -> tuple[float, float, float, float]:
    """Left, top, right, bottom."""
    xs, ys = points[0::2], points[1::2]
    return min(xs), min(ys), max(xs), max(ys)


def _corners(points: Points) -> list[tuple[float, float]]:
    return list(zip(points[0::2], points[1::2], strict=True))


def is_counter_clockwise(points: Points) -> bool:
    """As seen on a screen, where y grows downwards."""
    xs, ys = points[0::2], points[1::2]
    return math.sumprod(xs, ys[1:] + ys[:1]) < math.sumprod(ys, xs[1:] + xs[:1])


def reverse(points: Points) -> Points:
    backwards = list(points)
    backwards[0::2], backwards[1::2] = points[-2::-2], points[::-2]
    return tuple(backwards)


def clockwise(points: Points, text: str) -> Points:
    """Reorder an outline that was drawn counter-clockwise, from any corner of its word.

    Whoever drew it followed no convention, so its first point does not tell which way it reads.
    The word is taken not to be upside down.
    """
    if not is_counter_clockwise(points):
        return points
    ordered = reverse(points) if _starts_along(points, text) else points[:2] + reverse(points[2:])
    half = len(ordered) // 2
    if half % 2 == 0:
        across, down = ordered[half - 2] - ordered[0], ordered[half - 1] - ordered[1]
        if -across > abs(down):
            return ordered[half:] + ordered[:half]
    return ordered


def _starts_along(points: Points, text: str) -> bool:
    """Whether the first edge runs along the word. If not, the closing edge does."""
    corners = [complex(*corner) for corner in _corners(points)]
    first, closing = corners[1] - corners[0], corners[-1] - corners[0]
    if len(corners) > 4 and first and closing:
        # An edge across the word's end has a sharp turn at its other corner too.
        turns = (corners[2] - corners[1]) / first, (corners[-2] - corners[-1]) / closing
        sharper = abs(cmath.phase(turns[1])) - abs(cmath.phase(turns[0]))
        if abs(sharper) > math.pi / 4:
            return sharper > 0
    if len(text) > 2:
        return abs(first) > abs(closing)
    # A short word may be taller than it is wide, so take the more level edge.
    return abs(first.real) * abs(closing) > abs(closing.real) * abs(first)


def to_upright(points: Points, orientation: int, width: int, height: int) -> Points:
    """Move points from a photo's stored pixels to its upright `width` x `height` picture."""
    corners = _corners(points)
    if orientation >= 5:
        corners = [(y, x) for x, y in corners]
    if orientation in (2, 3, 6, 7):
        corners = [(round(width - x, 2), y) for x, y in corners]
    if orientation in (3, 4, 7, 8):
        corners = [(x, round(height - y, 2)) for x, y in corners]
    moved = tuple(chain.from_iterable(corners))
    # Mirroring turns clockwise into counter-clockwise.
    return clockwise(moved, "") if orientation in (2, 4, 5, 7) else moved
