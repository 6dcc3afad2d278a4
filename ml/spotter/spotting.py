"""Read scenes with a trained spotter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ml import device
from ml.data import Scene, Watcher, fitted, resized
from ml.spotter.batches import Pictures, stack
from ml.spotter.model import Detections, Features, Spotter
from textocr.metrics import marks
from textocr.metrics.lexicon import Lexicon
from textocr.metrics.spotting import suppress
from textocr.word import Word

_AT_ONCE = 8 if device.ON_GPU else 1


@dataclass(frozen=True)
class Spotted:
    word: Word  # in the pixels of the photo
    box_score: float
    text_score: float
    appearance: Tensor  # the decoder's last state
    fc7: Tensor
    character_score: float
    probabilities: np.ndarray  # a row over the alphabet for each character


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


def spot_picture(spotter: Spotter, picture: Image.Image) -> list[Spotted]:
    size = fitted(picture.size, spotter.size.short_side, spotter.size.long_side)
    detections = spotter.detect(stack([resized(picture, *size)]))
    scales = np.divide([picture.size], size)
    return [found for _, found in _words(spotter, detections, scales)] if detections else []


def mark(
    spotter: Spotter, scenes: Sequence[Scene], watcher: Watcher, stage: str
) -> list[marks.Marks]:
    """With no lexicon, and with the Full one."""
    lexicon, loosely = (
        lexicon_of(spotter, scenes),
        (spotter.thresholds[0], spotter.lexicon_threshold),
    )
    return [
        marks.of_spotting(
            scene.words,
            [s.word for s in final(spotted, spotter.thresholds)],
            corrected(final(spotted, loosely), lexicon),
        )
        for scene, spotted in zip(scenes, spot(spotter, scenes, watcher, stage), strict=True)
    ]


def describe(spotter: Spotter, scenes: Sequence[Scene]) -> list[Features]:
    """The features of each scene's own `words`, whose outlines are the proposals.

    The scenes go through the network together, and gradients flow unless the caller stops them.
    """
    counts = [len(scene.words) for scene in scenes]
    size = spotter.size
    if not any(counts):
        widths = size.box_features, size.state
        return [Features(*(device.send(torch.empty(0, n)) for n in widths)) for _ in scenes]
    sizes = [scene.fitted(size.short_side, size.long_side) for scene in scenes]
    pictures = stack([scene.pixels(*to) for scene, to in zip(scenes, sizes, strict=True)])
    outlines = [
        (np.reshape(word.points, (-1, 2)) * to / scene.size).clip(0, to).astype(np.float32)
        for scene, to in zip(scenes, sizes, strict=True)
        for word in scene.words
    ]
    images = np.repeat(range(len(scenes)), counts).tolist()
    texts = [word.text for scene in scenes for word in scene.words]
    with device.mixed_precision():
        fc7, hidden = spotter.describe(pictures, images, outlines, texts)
    return list(map(Features, fc7.split(counts), hidden.split(counts)))


def final(spotted: Sequence[Spotted], thresholds: tuple[float, float]) -> list[Spotted]:
    """Those that pass the box and text thresholds and that no better one overlaps, best first."""
    box, text = thresholds
    passed = [
        s for s in spotted if s.box_score > box and s.text_score > text and s.character_score > 0.5
    ]
    return [passed[n] for n in suppress([s.word for s in passed], [s.box_score for s in passed])]


def lexicon_of(spotter: Spotter, scenes: Sequence[Scene]) -> Lexicon:
    """The Full lexicon: every word of these scenes."""
    texts = (word.text for scene in scenes for word in scene.words if word.legible)
    return Lexicon(texts, spotter.alphabet.characters)


def corrected(spotted: Sequence[Spotted], lexicon: Lexicon) -> list[Word]:
    """Those that are near a word of the lexicon, as that word."""
    nearest = (lexicon.correct(s.word.text, s.probabilities) for s in spotted)
    return [Word(s.word.points, text) for s, text in zip(spotted, nearest, strict=True) if text]


def _words(
    spotter: Spotter, detections: Detections, scales: np.ndarray
) -> Iterator[tuple[int, Spotted]]:
    reading = detections.reading
    probabilities = reading.probabilities[:, :, 1:-1].half().numpy()
    scores = torch.stack([detections.scores, reading.scores, detections.character_scores], 1)
    rows = zip(detections.images.tolist(), reading.classes.tolist(), scores.tolist(), strict=True)
    for n, (image, classes, (box, sequence, by_map)) in enumerate(rows):
        points = (detections.outlines[n] * scales[image]).round(2).ravel().tolist()
        word = Word(tuple(points), spotter.alphabet.decode(classes))
        chances = probabilities[n, : len(word.text)].copy()
        yield (
            image,
            Spotted(word, box, sequence, reading.states[n], detections.fc7[n], by_map, chances),
        )
