"""From a ribbon to the outline that an annotator would draw."""

import numpy as np

from ml.prelabel.ribbon import STATIONS, Path, Ribbon, flat
from textocr import geometry
from textocr.word import Points

_STRAIGHT = 0.17  # how far a word may bow, in heights, and still get four corners
_BOW = 0.1  # how far each piece of a curved word may
_LEVEL = 0.15  # how far its corners may be from those of an upright rectangle
_MOST_PIECES = 7


def outline(ribbon: Ribbon, size: tuple[int, int]) -> Points | None:
    """Sound and within a picture of this size, with as few points as its curve allows."""
    for corners in (_corners(ribbon), _quadrilateral(ribbon)):
        inside = corners.real.clip(0, size[0]) + 1j * corners.imag.clip(0, size[1])
        points = flat(inside.round(1))
        if geometry.are_sound([points])[0] and not geometry.is_counter_clockwise(points):
            return points
    return None


def _corners(ribbon: Ribbon) -> Path:
    for pieces in range(1, _MOST_PIECES + 1):
        along = np.linspace(0, 1, pieces + 1)
        chords = np.interp(STATIONS, along, ribbon.at(along, 0.5))
        off = ((ribbon.spine - chords) / np.exp(1j * np.angle(np.gradient(chords)))).imag
        if np.abs(off).max() < (_STRAIGHT if pieces == 1 else _BOW) * ribbon.height:
            break
    if pieces == 1:
        return _quadrilateral(ribbon)
    return np.concatenate([ribbon.at(along, 0), ribbon.at(along, 1)[::-1]])


def _quadrilateral(ribbon: Ribbon) -> Path:
    sides = np.stack([ribbon.top, ribbon.bottom], axis=1)
    slope, start = np.polyfit(STATIONS, sides, 1)
    corners = np.array([start[0], start[0] + slope[0], start[1] + slope[1], start[1]])
    x, y = corners.real, corners.imag
    left, right, top, bottom = x[[0, 3]].mean(), x[1:3].mean(), y[:2].mean(), y[2:].mean()
    upright = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
    return upright if np.abs(upright - corners).max() < _LEVEL * ribbon.height else corners
