"""A word's ink, level or along an arc, with the outline of the word and of each character."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.synthetic.fonts import SIZE, Typeface

type Points = NDArray[np.float32]  # (..., 2)

_MARGIN = 6  # room for a border or a shadow
_ARC_POINTS = 6  # along each side of a bent word


@dataclass(frozen=True)
class Lettering:
    text: str
    ink: NDArray[np.uint8]
    outline: Points  # clockwise from the word's top-left
    characters: Points  # (len(text), 4, 2)


def corners(boxes: NDArray[np.number]) -> Points:
    """(..., 4) left, top, right, bottom to (..., 4, 2)."""
    return boxes[..., [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)


def write(
    text: str, face: Typeface, rng: np.random.Generator, tracking: float | None = None
) -> Lettering:
    """Characters that the face lacks are left out. `tracking` is in ems, and else random."""
    drawn = [(c, glyph) for c in text if (glyph := face.glyph(c))]
    if not drawn:
        return write("0", face, rng)
    if tracking is None:
        tracking = rng.uniform(-0.04, 0.08) if rng.random() < 0.85 else rng.uniform(0.1, 0.5)
    pen, places = 0.0, []
    for _, glyph in drawn:
        left, (height, width) = round(pen) + glyph.left, glyph.ink.shape
        places.append((left, glyph.top, left + width, glyph.top + height))
        pen += glyph.advance + SIZE * tracking
    boxes = np.array(places)
    boxes += np.tile(_MARGIN - boxes[:, :2].min(0), 2)
    right, bottom = boxes[:, 2:].max(0)
    ink = np.zeros((bottom + _MARGIN, right + _MARGIN), np.uint8)
    for (_, glyph), (x1, y1, x2, y2) in zip(drawn, boxes.tolist(), strict=True):
        np.maximum(ink[y1:y2, x1:x2], glyph.ink, out=ink[y1:y2, x1:x2])
    outline = corners(np.array([_MARGIN, _MARGIN, right, bottom]))
    return Lettering("".join(c for c, _ in drawn), ink, outline, corners(boxes))


def bend(level: Lettering, turn: float) -> Lettering:
    """Along an arc that turns by this many radians in all; positive makes an arch."""
    height, width = level.ink.shape
    radius = np.copysign(max(width / max(abs(turn), 1e-3), 1.5 * height), turn)

    def arched(points: Points) -> Points:
        angle, reach = (points[..., 0] - width / 2) / radius, radius + height / 2 - points[..., 1]
        bent = np.stack([reach * np.sin(angle), radius - reach * np.cos(angle)], -1)
        return bent.astype(np.float32)

    a, b, c, d = level.outline
    outline = arched(np.vstack([np.linspace(a, b, _ARC_POINTS), np.linspace(c, d, _ARC_POINTS)]))
    origin = outline.min(0) - _MARGIN
    columns, rows = (outline.max(0) + _MARGIN - origin).astype(int)
    x = np.arange(columns, dtype=np.float32) + origin[0]
    y = np.arange(rows, dtype=np.float32)[:, None] + origin[1]
    across, up = x / np.float32(radius), 1 - y / np.float32(radius)
    from_x = np.arctan2(across, up) * radius + width / 2
    from_y = (1 - np.sqrt(across**2 + up**2)) * radius + height / 2
    ink = cv2.remap(
        level.ink, from_x.astype(np.float32), from_y.astype(np.float32), cv2.INTER_LINEAR
    )
    return Lettering(
        level.text, np.asarray(ink, np.uint8), outline - origin, arched(level.characters) - origin
    )


def trim(ink: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8] | None:
    """Now and then a border or a shadow, to be painted under the ink."""
    kind = rng.random()
    if kind < 0.15:
        side = 3 + 2 * int(rng.random() * 3)
        return np.asarray(cv2.dilate(ink, np.ones((side, side), np.uint8)), np.uint8)
    if kind < 0.3:
        return np.roll(ink, rng.integers(-4, 5, 2), (0, 1))
    return None


def moved(points: Points, matrix: np.ndarray) -> Points:
    moved = cv2.perspectiveTransform(points.reshape(1, -1, 2), matrix)
    return np.asarray(moved, np.float32).reshape(points.shape)


def paint(picture: np.ndarray, ink: np.ndarray, matrix: np.ndarray, colour: np.ndarray) -> None:
    bounds = moved(corners(np.array([0, 0, *ink.shape[::-1]])), matrix)
    (left, top), (right, bottom) = bounds.min(0).astype(int).clip(0), bounds.max(0).astype(int) + 1
    window = picture[top:bottom, left:right]
    # Drawn at twice the size, or small words would alias.
    doubled = np.array([[2, 0, -2 * left], [0, 2, -2 * top], [0, 0, 1]]) @ matrix
    size = window.shape[1], window.shape[0]
    cover = cv2.resize(cv2.warpPerspective(ink, doubled, (2 * size[0], 2 * size[1])), size)
    share = cover[:, :, None] * np.float32(1 / 255)
    window[:] = window + (colour.astype(np.float32) - window) * share
