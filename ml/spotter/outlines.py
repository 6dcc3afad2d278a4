"""Masks to outlines, and the way in which an outline reads."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ml.spotter.bands import Bands
from ml.spotter.regions import Outline, Regions
from textocr.crops import sides

_SQUARE = np.ones((3, 3), np.uint8)
_PLAINLY_LONG = 1.6  # a stouter shape may be a letter or two, and is taken to be upright


def trace(mask: np.ndarray, box: np.ndarray) -> Outline:
    """The largest blob of a mask that covers `box`, clockwise. It may have under three points."""
    size = box[2:] - box[:2]
    # Small boxes are traced enlarged, or the opening would wipe out a thin word.
    cells = np.maximum(size.round(), 16).astype(int)
    smooth = cv2.GaussianBlur(cv2.resize(mask, cells.tolist()), (3, 3), 3)
    binary: np.ndarray = (smooth > 0.5).astype(np.uint8)
    for operation in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE):
        binary = cv2.morphologyEx(binary, operation, _SQUARE)
    contours, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return np.empty((0, 2), np.float32)
    contour = max(contours, key=cv2.contourArea)
    points = cv2.approxPolyDP(contour, 0.01 * cv2.arcLength(contour, True), True)[::-1, 0]
    return np.asarray(box[:2] + points / (cells - 1) * size, np.float32)


def bands_of_labels(outlines: Sequence[Outline]) -> Bands:
    """A label's points tell which way it reads."""
    ends = [
        (top[-1] - top[0] + foot[-1] - foot[0])
        for top, foot in (sides(o.ravel().tolist()) for o in outlines)
    ]
    return Bands.around(_padded(outlines), np.angle(np.reshape(ends, (-1, 2)) @ (1, 1j)))


def bands_of_traces(outlines: Sequence[Outline]) -> Bands:
    """A trace's do not, so each is taken to read along its length, and rightwards."""
    fitted = [(*size, angle) for _, size, angle in map(cv2.minAreaRect, outlines)]
    width, height, angle = np.reshape(fitted, (-1, 3)).T
    along = (angle + 90 * (height > width) + 90) % 180 - 90
    long = np.maximum(width, height) > _PLAINLY_LONG * np.minimum(width, height)
    angles = np.radians(np.where(long, along, (along + 45) % 90 - 45))
    bands = Bands.around(_padded(outlines), angles)
    # A trace is lumpy, so the band that holds all of it is thicker than its word.
    areas = np.array([cv2.contourArea(outline) for outline in outlines])
    return replace(bands, thickness=np.clip(areas / bands.length, 1, bands.thickness))


def from_top_left(outlines: Sequence[Outline], bands: Bands) -> list[Outline]:
    """Each begun at the point nearest to where its band begins."""
    return [
        np.roll(outline, -np.square(outline - around[0]).sum(1).argmin(), 0)
        for outline, around in zip(outlines, bands.outlines(), strict=True)
    ]


def _padded(outlines: Sequence[Outline]) -> np.ndarray:
    return Regions.of([0] * len(outlines), outlines).polygons.numpy()
