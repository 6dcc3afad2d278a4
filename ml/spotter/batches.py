"""Scenes to tensors: pictures and training targets."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
import torch
from torch import Tensor

from ml import device
from ml.data import Pixels, Scene
from ml.presets import SpotterPreset
from ml.recognisers.features import HEIGHT, SIZE, WIDTH
from ml.spotter.alphabet import STEPS, Alphabet
from ml.spotter.augmentation import View, view
from ml.spotter.bands import Bands
from ml.spotter.outlines import bands_of_labels
from ml.spotter.regions import Regions
from ml.spotter.segmentation import BACKGROUND, IGNORE, TEXT
from ml.synthetic import crops as generated
from textocr import geometry

_SHRINK = 1 - 0.4**2
_MOSTLY_VISIBLE = 0.9  # a word with less of its area in view is don't-care
# The pyramid needs 32. On a GPU fewer distinct shapes save more than the padding costs.
_MULTIPLE = 128 if device.ON_GPU else 32


class Pictures(NamedTuple):
    pixels: Tensor  # (N, H, W, 3) uint8, padded with black
    sizes: Tensor  # (N, 2) width and height before padding

    def strips(self, images: Tensor, bands: Bands) -> Tensor:
        """Each band, cut from its image. `images` is in rising order."""
        owners, pixels = images.numpy(), self.pixels.numpy()
        cut = [bands[owners == n].cut(picture) for n, picture in enumerate(pixels)]
        return torch.from_numpy(np.concatenate(cut))


class Batch(NamedTuple):
    pictures: Pictures
    text_map: Tensor  # (N, H, W) BACKGROUND, TEXT or IGNORE
    words: Regions
    legible: Tensor  # (words,)
    texts: Tensor  # (words, STEPS) classes, then PADDING
    characters: Tensor  # (words, STEPS, 4, 2) corners; NaN where not known
    strips: Tensor  # (strips, HEIGHT, WIDTH) uint8
    strip_texts: Tensor


def stack(pictures: Sequence[Pixels]) -> Pictures:
    sizes = torch.tensor([picture.shape[1::-1] for picture in pictures])
    width, height = (side + -side % _MULTIPLE for side in sizes.amax(0).tolist())
    pixels = device.blank(len(pictures), height, width, 3)
    for padded, picture in zip(pixels.numpy(), pictures, strict=True):
        padded[: picture.shape[0], : picture.shape[1]] = picture
    return Pictures(pixels, sizes)


def training_batch(
    preset: SpotterPreset, alphabet: Alphabet, scenes: list[Scene], rng: np.random.Generator
) -> Batch:
    views: list[View] = []
    for scene in scenes:
        # Whole photos share one side and one amount of turn, or much of a batch would be padding.
        if preset.crop or not views:
            side = int(rng.choice(preset.train_sides))
            angle = np.radians(rng.uniform(0, preset.max_rotation)) * (rng.random() < 0.5)
        views.append(view(scene, side, angle * rng.choice((-1, 1)), preset, rng))
    pictures = stack([seen.pixels for seen in views])
    text_map = device.blank(*pictures.pixels.shape[:3])
    images, outlines, legible, texts, corners = [], [], [], [], []
    for n, (scene, seen) in enumerate(zip(scenes, views, strict=True)):
        height, width = seen.pixels.shape[:2]
        shapes = geometry.shapes([outline.ravel().tolist() for outline in seen.outlines])
        area = shapely.area(shapes)
        visible = shapely.area(shapely.intersection(shapes, shapely.box(0, 0, width, height)))
        readable = np.array([word.legible for word in scene.words], dtype=bool)
        readable &= visible > _MOSTLY_VISIBLE * area
        text_map.numpy()[n, :height, :width] = _text_map(shapes, readable, width, height)
        for index in np.flatnonzero(visible > 1).tolist():
            images.append(n)
            outlines.append(seen.outlines[index].clip(0, (width, height)).astype(np.float32))
            legible.append(bool(readable[index]))
            texts.append(scene.words[index].text)
            corners.append(seen.characters[index][: STEPS - 1] if seen.characters else None)
    characters = np.full((len(texts), STEPS, 4, 2), np.nan, np.float32)
    for row, known in zip(characters, corners, strict=True):
        if known is not None:
            row[: len(known)] = known
    words, count = Regions.of(images, outlines), preset.strips * len(scenes)
    real = np.sort(rng.permutation(np.flatnonzero(legible))[: count * 2 // 3])
    bands = bands_of_labels([outlines[n] for n in real]).jogged(rng)
    strips = [
        generated.worn(strip, rng) for strip in pictures.strips(words.images[real], bands).numpy()
    ]
    made = [generated.crop(SIZE, rng) for _ in range(count - len(real))]
    return Batch(
        pictures,
        text_map,
        words,
        torch.tensor(legible, dtype=torch.bool),
        alphabet.targets(texts),
        torch.from_numpy(characters),
        torch.from_numpy(np.array(strips + [strip for strip, _ in made], np.uint8)).view(
            -1, HEIGHT, WIDTH
        ),
        alphabet.targets([texts[n] for n in real] + [text for _, text in made], skip_unknown=True),
    )


def _text_map(shapes: geometry.Shapes, readable: np.ndarray, width: int, height: int) -> np.ndarray:
    """Readable words, shrunk, are TEXT. The others, and those that shrink to nothing, IGNORE."""
    inset = shapely.area(shapes) * _SHRINK / np.maximum(shapely.length(shapes), 1)
    kernels = shapely.buffer(shapes, -inset, quad_segs=2)
    usable = readable & (shapely.area(kernels) >= 1)
    text_map = np.full((height, width), BACKGROUND, np.uint8)
    for group, value in ((shapes[~usable], IGNORE), (kernels[usable], TEXT)):
        for part in shapely.get_parts(group[~shapely.is_empty(group)]):
            sixteenths = (shapely.get_coordinates(part.exterior) - 0.5) * 16
            cv2.fillPoly(text_map, [sixteenths.round().astype(np.int32)], value, shift=4)
    return text_map
