"""An image as a run is given it, and as the network is shown it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ml.data import Scene
from ml.m4c import layout
from textocr.formats.record import Question
from textocr.metrics.vqa import clean
from textocr.word import Word


@dataclass(frozen=True)
class Subject:
    key: str
    words: Sequence[Word] | None  # None if nobody has labelled them
    questions: Sequence[Question] = ()
    captions: Sequence[str] = ()
    photo: Scene | None = None
    stated_size: tuple[int, int] | None = None

    @property
    def size(self) -> tuple[int, int]:
        """If neither a photo nor the labels give it, the words' extent."""
        if known := self.photo.size if self.photo else self.stated_size:
            return known
        corners = [v for word in self.words or () for v in word.points]
        return round(max([1, *corners[0::2]])), round(max([1, *corners[1::2]]))


@dataclass(frozen=True)
class Parts:
    train: Sequence[Subject]
    val: Sequence[Subject]
    test: Sequence[Subject]
    extra: Sequence[Subject] = ()  # from another dataset, to train on


@dataclass(frozen=True, eq=False)
class Sight:
    """Features are float16. Boxes are left, top, right, bottom, as fractions of the image."""

    subject: Subject
    words: Sequence[Word]  # as many as the network takes
    appearance: np.ndarray  # (T, features)
    objects: np.ndarray  # (O, 4 + features), each box first
    every_word: Sequence[Word]  # in the order in which they were labelled or read

    @cached_property
    def tokens(self) -> list[str]:
        return [clean(word.text) for word in self.words]

    @cached_property
    def frames(self) -> np.ndarray:
        return layout.frames(self.words)

    @cached_property
    def boxes(self) -> np.ndarray:
        return self.frames[:, :4] / np.array(self.subject.size * 2, np.float32)

    @cached_property
    def traits(self) -> np.ndarray:
        return layout.traits(self.words, self.frames, self.subject.size)
