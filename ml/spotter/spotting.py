"""Read scenes with a trained spotter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from ml import device
from ml.data import Scene, Watcher
from ml.spotter.alphabet import STEPS
from ml.spotter.batches import Pictures, stack
from ml.spotter.decoder import PADDING
from ml.spotter.model import Detections, Features, Spotter
from ml.spotter.regions import Regions
from textocr.metrics.spotting import suppress
from textocr.word import Word

_AT_ONCE = 8 if device.ON_GPU else 1
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Spotted:
    word: Word  # in the pixels of the photo
    box_score: float
    text_score: float
    appearance: Tensor  # the decoder's last state
    fc7: Tensor


def spot(
    spotter: Spotter, scenes: Sequence[Scene], watcher: Watcher, stage: str
) -> list[list[Spotted]]:
    """Each scene's words, before thresholds and suppression."""
    # Photos of like shape go together, to spare padding.
    order = sorted(range(len(scenes)), key=lambda n: scenes[n].aspect)
    groups = [order[start : start + _AT_ONCE] for start in range(0, len(order), _AT_ONCE)]

    def load(number: int) -> Pictures:
        sides = spotter.size.short_side, spotter.size.long_side
        return stack([scenes[n].pixels(*scenes[n].fitted(*sides)) for n in groups[number]])

    spotted: list[list[Spotted]] = [[] for _ in scenes]
    done = 0
    for group, pictures in zip(groups, device.prefetch(load, range(len(groups))), strict=True):
        if detections := spotter.detect(pictures):
            scales = np.array([scenes[n].size for n in group]) / pictures.sizes.numpy()
            for image, found in _words(spotter, detections, scales):
                spotted[group[image]].append(found)
        done += len(group)
        watcher.progress(stage, done, len(scenes))
    return spotted


def describe(spotter: Spotter, scenes: Sequence[Scene]) -> list[Features]:
    """The features of each scene's own `words`, whose outlines are the proposals.

    The scenes go through the network together, and gradients flow unless the caller stops them.
    """
    counts = [len(scene.words) for scene in scenes]
    size = spotter.size
    if not any(counts):
        widths = size.box_features, size.state
        return [Features(*(device.send(torch.empty(0, n)) for n in widths)) for _ in scenes]
    fitted = [scene.fitted(size.short_side, size.long_side) for scene in scenes]
    pictures = stack([scene.pixels(*to) for scene, to in zip(scenes, fitted, strict=True)])
    outlines = [
        (np.reshape(word.points, (-1, 2)) * to / scene.size).clip(0, to).astype(np.float32)
        for scene, to in zip(scenes, fitted, strict=True)
        for word in scene.words
    ]
    regions = Regions.of(np.repeat(range(len(scenes)), counts).tolist(), outlines)
    rows = [spotter.alphabet.encode(word.text) for scene in scenes for word in scene.words]
    texts = torch.tensor([row + [PADDING] * (STEPS - len(row)) for row in rows])
    with device.mixed_precision():
        fc7, hidden = spotter.describe(pictures, regions, texts)
    return list(map(Features, fc7.split(counts), hidden.split(counts)))


def final(spotted: Sequence[Spotted], thresholds: tuple[float, float]) -> list[Spotted]:
    """Those that pass the box and text thresholds and that no better one overlaps, best first."""
    passed = [s for s in spotted if s.box_score > thresholds[0] and s.text_score > thresholds[1]]
    return [passed[n] for n in suppress([s.word for s in passed], [s.box_score for s in passed])]


def _words(
    spotter: Spotter, detections: Detections, scales: np.ndarray
) -> Iterator[tuple[int, Spotted]]:
    regions, reading = detections.regions, detections.reading
    for n, image in enumerate(regions.images.tolist()):
        outline = _outline(detections.masks[n].numpy(), regions.boxes[n].numpy())
        text = spotter.alphabet.decode(reading.classes[n].tolist())
        if len(outline) >= 3:
            word = Word(tuple((outline * scales[image]).round(2).ravel().tolist()), text)
            scores = detections.scores[n].item(), reading.scores[n].item()
            yield image, Spotted(word, *scores, reading.states[n], detections.fc7[n])


def _outline(mask: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The largest blob of a mask that covers `box`, as (points, 2)."""
    size = box[2:] - box[:2]
    # Small boxes are traced enlarged, or the opening would wipe out a thin word.
    cells = np.maximum(size.round(), 16).astype(int)
    smooth = cv2.GaussianBlur(cv2.resize(mask, cells.tolist()), (3, 3), 3)
    binary: np.ndarray = (smooth > 0.5).astype(np.uint8)
    for operation in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE):
        binary = cv2.morphologyEx(binary, operation, _SQUARE)
    contours, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return np.empty((0, 2))
    contour = max(contours, key=cv2.contourArea)
    points = cv2.approxPolyDP(contour, 0.01 * cv2.arcLength(contour, True), True)[::-1, 0]
    return np.asarray(box[:2] + points / (cells - 1) * size)
