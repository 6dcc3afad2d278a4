"""Lines of words over clutter, in perspective, with the outline of each word and character."""

import io
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import shapely

from ml.data import Scene
from ml.synthetic import fonts, lettering, texts
from ml.synthetic.lettering import Lettering
from textocr.word import Word

_SIZE = 640, 480
_LUMA = np.array([0.299, 0.587, 0.114])


def scene(rng: np.random.Generator) -> Scene:
    picture = _clutter(rng)
    words: list[Word] = []
    characters: list[lettering.Points] = []
    taken: shapely.geometry.base.BaseGeometry = shapely.Polygon()
    frame = shapely.box(0, 0, *_SIZE)
    for _ in range(rng.integers(3, 10)):
        placed = []
        for word, matrix in _sign(rng):
            outline = lettering.moved(word.outline, matrix)
            shape = shapely.Polygon(outline)
            if shape.is_valid and frame.contains(shape) and not taken.intersects(shape):
                placed.append((word, matrix, outline))
        if not placed:
            continue
        room = shapely.MultiPoint(np.vstack([outline for *_, outline in placed])).convex_hull
        if taken.intersects(room := room.buffer(rng.uniform(4, 14), quad_segs=1)):
            continue
        taken = taken.union(room)
        pen, edge = _prepare(picture, shapely.get_coordinates(room).astype(np.int32), rng)
        trimming = rng.integers(2**31)  # one for the whole sign
        for word, matrix, outline in placed:
            if (under := lettering.trim(word.ink, np.random.default_rng(trimming))) is not None:
                lettering.paint(picture, under, matrix, edge)
            lettering.paint(picture, word.ink, matrix, pen)
            words.append(Word(tuple(outline.astype(float).round(2).ravel().tolist()), word.text))
            characters.append(lettering.moved(word.characters, matrix))
    blurred = cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.2, 1.2))
    jpeg = cv2.imencode(".jpg", blurred, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))])[1]
    return Scene("", _SIZE, partial(io.BytesIO, jpeg.tobytes()), words, characters=characters)


def _sign(rng: np.random.Generator) -> Iterator[tuple[Lettering, np.ndarray]]:
    """Words of one face on one plane, each with the perspective that puts it in the picture."""
    face, scale = fonts.typeface(rng), np.exp(rng.uniform(np.log(0.3), np.log(2)))
    angle = rng.normal(0, 0.12) if rng.random() < 0.8 else rng.uniform(-1.5, 1.5)
    cos, sin, (x, y) = np.cos(angle), np.sin(angle), rng.uniform(0.1, 0.9, 2) * _SIZE
    plane = np.diag([scale * rng.uniform(0.7, 1.3), scale, 1])
    plane[0, 1], plane[2, :2] = rng.normal(0, 0.1) * scale, rng.uniform(-8e-4, 8e-4, 2)
    plane = np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]]) @ plane
    curved, top = rng.random() < 0.35, 0.0
    for _ in range(rng.integers(1, 4)):
        line = [lettering.write(texts.text(rng), face, rng) for _ in range(rng.integers(1, 3))]
        if curved:
            line = [lettering.bend(line[0], rng.choice((-1, 1)) * rng.uniform(0.4, 2.6))]
        left = -sum(word.ink.shape[1] for word in line) / 2
        for word in line:
            yield word, plane @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
            left += word.ink.shape[1] + rng.uniform(0, 12)
        top += max(len(word.ink) for word in line) + rng.uniform(-6, 10)


def _colour(rng: np.random.Generator) -> np.ndarray:
    return (rng.uniform(0, 255) + rng.normal(0, 70 * rng.random(), 3)).clip(0, 255)


def _prepare(
    picture: np.ndarray, room: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Cover or dim the clutter under a sign. Returns colours for its letters and their trim."""
    paper = _colour(rng)
    left, top = room.min(0).clip(0)
    right, bottom = room.max(0) + 1
    window = picture[top:bottom, left:right]
    board = cv2.fillConvexPoly(window.copy(), room - (left, top), paper.tolist())
    cover = min(rng.uniform(0.65, 1.3), 1)
    window[:] = cv2.addWeighted(board, cover, window, 1 - cover, 0)
    while abs(((pen := _colour(rng)) - paper) @ _LUMA) < 70:
        pass
    return pen, _colour(rng)


def _clutter(rng: np.random.Generator) -> np.ndarray:
    """Shading, shapes of all sizes, and the rows of bars that detectors take for text."""
    shading = np.array([_colour(rng) for _ in range(12)], np.uint8).reshape(3, 4, 3)
    picture = cv2.resize(shading, _SIZE, interpolation=cv2.INTER_CUBIC)
    for reach in np.sort(np.exp(rng.uniform(1.5, 5.5, rng.integers(15, 90))))[::-1]:
        centre, colour, kind = rng.random(2) * _SIZE, _colour(rng).tolist(), rng.random()
        points = (centre + rng.normal(0, reach / 2, (rng.integers(3, 7), 2))).astype(np.int32)
        if kind < 0.35:
            cv2.fillPoly(picture, [points], colour, cv2.LINE_AA)
        elif kind < 0.5:
            cv2.polylines(picture, [points], False, colour, int(rng.integers(1, 5)))
        elif kind < 0.7:
            width = int(rng.choice((-1, -1, 2, 5)))
            cv2.circle(picture, points[0].tolist(), int(reach / 3), colour, width)
        elif kind < 0.88:
            cv2.rectangle(picture, points[0].tolist(), points[1].tolist(), colour, -1)
        else:
            bar, stride = rng.uniform((2, 8), (14, 40)), rng.uniform((16, -4), (30, 4))
            for corner in centre + np.arange(rng.integers(3, 12))[:, None] * stride:
                ends = corner.astype(int).tolist(), (corner + bar).astype(int).tolist()
                cv2.rectangle(picture, *ends, colour, int(rng.choice((-1, 2))))
    cells = rng.integers(20, 240, 2)
    grain = cv2.resize(rng.integers(0, 256, (*cells, 1), np.uint8).repeat(3, 2), _SIZE)
    strength = rng.uniform(0, 0.3)
    return cv2.addWeighted(picture, 1, grain, strength, -128 * strength)
