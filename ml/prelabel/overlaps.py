"""Which outlines of two lists overlap, and by how much."""

from collections.abc import Sequence
from typing import NamedTuple

import shapely

from textocr import geometry
from textocr.word import Points


class Overlap(NamedTuple):
    one: int
    other: int
    iou: float
    of_one: float  # the share of `one` that `other` covers
    of_other: float


def overlaps(ones: Sequence[Points], others: Sequence[Points]) -> list[Overlap]:
    these, those = geometry.shapes(ones), geometry.shapes(others)
    one, other = shapely.STRtree(those).query(these, "intersects")
    shared = shapely.area(shapely.intersection(these[one], those[other]))
    this, that = shapely.area(these[one]), shapely.area(those[other])
    columns = one, other, shared / (this + that - shared), shared / this, shared / that
    return list(map(Overlap._make, zip(*(column.tolist() for column in columns), strict=True)))
