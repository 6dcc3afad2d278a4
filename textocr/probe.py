"""The reading probe: questions and captions generated from an image's words and their layout.

Every answer is one of the words, and a question is asked only where that word wins by a margin.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from textocr import geometry
from textocr.formats.record import Question
from textocr.metrics.vqa import clean, normalise
from textocr.word import Word

_ONLY, _LARGEST = "what does it say?", "what is the largest word?"
_NEIGHBOUR = "which word is {} {}?"
_MOST_NEIGHBOUR_QUESTIONS = 8
# The axis along which the answer lies from the word that is named, and on which side.
_SIDES = {"under": (1, 1), "above": (1, -1), "to the right of": (0, 1), "to the left of": (0, -1)}


def reading_probe(words: Sequence[Word]) -> list[Question]:
    """Words that are not legible still take up room, so they can rule a question out."""
    if len(words) < 2:
        return [Question(_ONLY, (word.text,)) for word in words if _askable(word)]
    boxes = np.array([geometry.bounds(word.points) for word in words]).reshape(-1, 2, 2)
    asked = [*_extremes(words, boxes), *_neighbours(words, boxes)]
    return [Question(text, (words[n].text,)) for text, n in asked if _askable(words[n])]


def caption_probe(words: Sequence[Word]) -> list[str]:
    """A caption of the largest word and its neighbours, if one word is clearly the largest."""
    answers = {q.text: q.answers[0] for q in reading_probe(words)}
    # A caption is split at punctuation, so a word that has any could not be copied into it.
    plain = {text: answer for text, answer in answers.items() if re.fullmatch(r"\w+", answer)}
    if not (largest := plain.get(_ONLY) or plain.get(_LARGEST)):
        return []
    caption = f"a sign that says {largest}"
    for side, phrase in (("to the right of", "followed by {}"), ("under", "with {} below it")):
        if neighbour := plain.get(_NEIGHBOUR.format(side, largest)):
            caption += f" {phrase.format(neighbour)}"
    return [caption]


def _askable(word: Word) -> bool:
    # "The" and "&" normalise to nothing, so an empty answer would be marked right.
    return word.legible and len(clean(word.text).split()) == 1 and bool(normalise(word.text))


def _extremes(words: Sequence[Word], boxes: np.ndarray) -> Iterator[tuple[str, int]]:
    size = np.log(shapely.area(geometry.shapes([word.points for word in words])) + 1)
    centre = boxes.mean(axis=1)
    half_a_line = np.median(np.ptp(boxes, axis=1).min(axis=1)) / 2
    for text, values, margin in (
        (_LARGEST, size, np.log(1.25)),
        ("what is the smallest word?", -size, np.log(1.25)),
        ("what is the highest word?", -centre[:, 1], half_a_line),
        ("what is the lowest word?", centre[:, 1], half_a_line),
    ):
        second, best = np.argsort(values)[-2:]
        if values[best] - values[second] > margin:
            yield text, int(best)


def _neighbours(words: Sequence[Word], boxes: np.ndarray) -> Iterator[tuple[str, int]]:
    extent, centre = np.ptp(boxes, axis=1), boxes.mean(axis=1)
    spellings = Counter(clean(word.text) for word in words)
    count = 0
    for named in np.argsort(-extent.prod(axis=1), kind="stable"):
        if not _askable(words[named]) or spellings[clean(words[named].text)] > 1:
            continue
        overlap = np.minimum(boxes[:, 1], boxes[named, 1]) - np.maximum(
            boxes[:, 0], boxes[named, 0]
        )
        in_line = overlap > np.minimum(extent, extent[named]) / 2
        line = extent[named].min()
        for side, (axis, sign) in _SIDES.items():
            ahead = sign * (centre[:, axis] - centre[named, axis]) > 0
            gaps = np.where(
                ahead & in_line[:, 1 - axis] & ~in_line[:, axis], -overlap[:, axis], 1e9
            )
            best, second = np.argsort(gaps)[:2]
            if gaps[best] < 2 * line and gaps[second] - gaps[best] > line / 2:
                yield _NEIGHBOUR.format(side, words[named].text), int(best)
                count += 1
                if count == _MOST_NEIGHBOUR_QUESTIONS:
                    return
