"""A scene as one training step sees it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ml.data import Pixels, Scene
from ml.presets import SpotterPreset
from ml.spotter.regions import Outline

_LONG_SIDE = 2333


class View(NamedTuple):
    pixels: Pixels
    outlines: list[Outline]
    characters: list[Outline]  # as in `Scene`


def view(
    scene: Scene, short_side: int, angle: float, preset: SpotterPreset, rng: np.random.Generator
) -> View:
    """The scene recoloured, turned, resized and perhaps cropped, and its outlines moved with it."""
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    size = np.array(scene.size)
    canvas = size if preset.crop else np.abs(turn) @ size
    scale = min(short_side / canvas.min(), _LONG_SIDE / canvas.max())
    resized = np.maximum((size * scale).round(), 1)
    pixels = scene.pixels(*resized.astype(int).tolist())
    outlines = [np.reshape(word.points, (-1, 2)) * (resized / size) for word in scene.words]

    window, centre = np.maximum((canvas * scale).round(), 1), resized / 2
    if preset.crop:
        window, centre = np.full(2, preset.crop), rng.random(2) * resized
        legible = [outline for outline, w in zip(outlines, scene.words, strict=True) if w.legible]
        if legible and rng.random() < 0.85:
            around = legible[rng.integers(len(legible))]
            slack = np.maximum(window - np.ptp(around, axis=0), 0) / 2
            centre = (around.min(0) + around.max(0)) / 2 + rng.uniform(-slack, slack)
        margin = np.minimum(window, resized) / 2
        centre = centre.clip(margin, resized - margin)
    shift = (window / 2 - turn @ centre).round()
    if preset.recolour:
        pixels = _recolour(pixels, rng)
    if angle or preset.crop:
        # OpenCV puts a pixel's centre, not its corner, at whole numbers.
        matrix = np.column_stack([turn, shift + turn @ (0.5, 0.5) - 0.5])
        pixels = np.asarray(cv2.warpAffine(pixels, matrix, window.astype(int).tolist()), np.uint8)

    def moved(points: Sequence[np.ndarray]) -> list[Outline]:
        return [(some @ turn.T + shift).astype(np.float32) for some in points]

    return View(pixels, moved(outlines), moved([c * (resized / size) for c in scene.characters]))


def _recolour(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Brightness, contrast, hue, saturation and gamma, each one time in five."""
    chosen = rng.random(5) < 0.2
    brightness, contrast, saturation, gamma = np.where(chosen[:4], rng.uniform(0.5, 2, 4), 1)
    levels = np.arange(256)

    def look_up(image: np.ndarray, table: np.ndarray) -> np.ndarray:
        return cv2.LUT(image, table.clip(0, 255).round().astype(np.uint8))

    image: np.ndarray = pixels
    if chosen[0] or chosen[1]:
        mean = min(pixels[::8, ::8].mean() * brightness, 255)
        image = look_up(image, ((levels * brightness).clip(0, 255) - mean) * contrast + mean)
    if chosen[2] or chosen[4]:
        hue = (levels + chosen[4] * rng.integers(-64, 65)) % 256
        table = np.dstack([hue, levels * saturation, levels])
        hsv = look_up(cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL), table)
        image = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)
    return look_up(image, (levels / 255) ** gamma * 255) if chosen[3] else image
