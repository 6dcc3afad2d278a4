"""Scenes to the crops that the editor shows, and crops to batches."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from ml import device
from ml.data import Scene, Watcher
from ml.recognisers.features import HEIGHT, SIZE, WIDTH
from ml.recognisers.model import Batch
from ml.synthetic import crops as generated
from ml.synthetic.lettering import corners
from textocr.crops import straighten


@dataclass(frozen=True)
class Crops:
    pixels: NDArray[np.uint8]  # (N, HEIGHT, WIDTH)
    texts: list[str]


def cut(scenes: Sequence[Scene], watcher: Watcher, stage: str) -> Crops:
    """Every word of each scene. They are held in a file, as there may be millions."""
    texts = [word.text for scene in scenes for word in scene.words]
    with tempfile.TemporaryFile() as file:
        pixels = np.memmap(file, np.uint8, "w+", shape=(len(texts) + 1, HEIGHT, WIDTH))[:-1]

    def of(number: int) -> list[Image.Image]:
        if not (words := scenes[number].words):
            return []
        with scenes[number].open_picture() as file, Image.open(file) as picture:
            grey = picture.convert("L")
        return [straighten(grey, w.points).resize(SIZE, Image.Resampling.BICUBIC) for w in words]

    row = 0
    for done, crops in enumerate(device.prefetch(of, range(len(scenes))), start=1):
        for crop in crops:
            pixels[row], row = np.asarray(crop), row + 1
        watcher.progress(stage, done, len(scenes))
    return Crops(pixels, texts)


def training_batch(
    real: Crops, synthetic: float, augment: bool, chosen: list[int], rng: np.random.Generator
) -> Batch:
    """The chosen crops, with a share of them replaced by generated ones."""
    pixels, texts = [], []
    for number in chosen:
        if rng.random() < synthetic:
            crop, text = generated.crop(SIZE, rng)
        else:
            crop, text = real.pixels[number], real.texts[number]
            crop = _varied(crop, rng) if augment else crop
        pixels.append(crop)
        texts.append(text)
    return Batch(torch.from_numpy(np.stack(pixels)), texts)


def _varied(crop: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    if rng.random() < 0.7:
        framing = generated.framing(corners(np.array([0, 0, *SIZE])), 0.7 * HEIGHT, SIZE, rng)
        moved = cv2.warpPerspective(crop, framing, SIZE, borderMode=cv2.BORDER_REPLICATE)
        crop = np.asarray(moved, np.uint8)
    return generated.worn(crop, rng)
