"""Grey word crops, quick enough to be made afresh for every training step."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.synthetic import fonts, lettering, texts

type Grey = NDArray[np.uint8]


def crop(size: tuple[int, int], rng: np.random.Generator) -> tuple[Grey, str]:
    """A word stretched to this width and height, and what it says."""
    face = fonts.typeface(rng)
    word = lettering.write(texts.text(rng), face, rng)
    height = float(word.outline[2, 1] - word.outline[0, 1])
    if rng.random() < 0.15:
        word = lettering.bend(word, rng.normal(0, 0.6))
    ink = word.ink
    if rng.random() < 0.4:
        ink = _with_neighbours(ink, face, rng)
    start = word.outline.min(0) + (np.array(ink.shape[::-1]) - word.ink.shape[::-1]) / 2
    frame = lettering.corners(np.concatenate([start, start + np.ptp(word.outline, axis=0)]))
    to_crop = framing(frame, height, size, rng)

    paper, pen = rng.uniform(0, 255, 2)
    if abs(paper - pen) < 50:
        pen = (paper + 128) % 256
    contrast = abs(paper - pen)
    picture = _surface(paper, contrast, size, rng)
    if (under := lettering.trim(ink, rng)) is not None:
        picture += (rng.uniform(0, 255) - picture) * _seen(under, to_crop, size)
    picture += (_surface(pen, contrast / 2, size, rng) - picture) * _seen(ink, to_crop, size)
    return _degrade(picture, contrast, rng), word.text


def framing(
    frame: lettering.Points, height: float, size: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    """The perspective that cuts out a rectangle as people and detectors do: roughly."""
    loose = rng.choice((0.12, 0.3, 0.5), p=(0.5, 0.35, 0.15))
    margins = rng.uniform(-0.03, loose, 4) * (-height, -height, height, height)
    quad = frame + lettering.corners(margins) + rng.normal(0, 0.04 * height, (4, 2))
    if rng.random() < 0.3:
        slant = rng.normal(0, 0.2) * height
        quad[:, 0] += np.array([slant, slant, -slant, -slant]) / 2
        quad[:, 0] += np.array([-1, 1, 1, -1]) * abs(slant) / 3
    if rng.random() < 0.35:  # a tilted word in an upright box
        rise = rng.normal(0, 0.3) * height
        quad[:, 1] += np.array([min(rise, 0), min(-rise, 0), max(-rise, 0), max(rise, 0)])
    whole = lettering.corners(np.array([0, 0, *size]))
    return cv2.getPerspectiveTransform(quad.astype(np.float32), whole)


def worn(real: Grey, rng: np.random.Generator) -> Grey:
    """A real crop in other tones, and one time in three degraded too."""
    picture = (real / np.float32(255)) ** np.float32(np.exp(rng.normal(0, 0.3))) * 255
    picture = 255 - picture if rng.random() < 0.4 else picture
    if rng.random() < 1 / 3:
        return _degrade(picture, 2 * float(picture.std()), rng)
    return picture.astype(np.uint8)


def _degrade(picture: np.ndarray, contrast: float, rng: np.random.Generator) -> Grey:
    """A float32 picture after a stray line, low resolution, blur and noise, each now and then."""
    height, width = picture.shape
    line, coarse, blurred, noisy = rng.random(4) < (0.15, 0.45, 0.3, 0.6)
    if line:
        x1, y1, x2, y2 = (rng.random(4) * (width, height, width, height)).astype(int).tolist()
        cv2.line(picture, (x1, y1), (x2, y2), rng.uniform(0, 255), 1)
    if noisy:
        noise = rng.standard_normal(picture.shape, np.float32)
        picture = picture + noise * np.float32(contrast * rng.uniform(0, 0.12))
    if coarse:
        small = round(width * rng.uniform(0.45, 1)), round(height * rng.uniform(0.3, 0.8))
        picture = cv2.resize(picture, small, interpolation=cv2.INTER_AREA)
        picture = cv2.resize(picture, (width, height))
    if blurred:
        picture = cv2.GaussianBlur(
            picture, (5, 7), rng.uniform(0.3, 1.1), None, rng.uniform(0.3, 1.6)
        )
    return picture.clip(0, 255).astype(np.uint8)


def _with_neighbours(ink: Grey, face: fonts.Typeface, rng: np.random.Generator) -> Grey:
    """In the middle of a larger canvas, with parts of other words around it."""
    other = lettering.write(texts.text(rng), face, rng).ink
    height, width = ink.shape
    row = np.asarray(cv2.resize(other[4:-4], (width, len(other) - 8)), np.uint8)
    beside = np.asarray(cv2.resize(other, (other.shape[1], height - 4)), np.uint8)[:, 2:-2]
    above, below, before, after = (rng.random(4) < 0.5).astype(np.uint8)
    rows = np.pad(row, ((0, 0), (beside.shape[1],) * 2), "wrap")
    middle = np.hstack([beside * before, ink[2:-2], beside * after])
    return np.vstack([rows * above, middle, rows[:, ::-1] * below])


def _seen(ink: Grey, to_crop: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From 0 to 1. Long words shrink much, so it is sampled at twice the width."""
    wide = cv2.warpPerspective(ink, np.diag([2, 1, 1]) @ to_crop, (2 * size[0], size[1]))
    return cv2.resize(wide, size, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def _surface(
    level: float, contrast: float, size: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    """Flat, shaded or mottled."""
    cells = int(2 + rng.random() ** 3 * 10), int(2 + rng.random() ** 3 * 24)
    strength = np.float32(contrast * 0.3 * rng.random() ** 2)
    return cv2.resize(rng.standard_normal(cells, np.float32) * strength + np.float32(level), size)
