"""What a training is given, what it tells its caller, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from textocr.formats.record import Question
from textocr.word import Word

type Pixels = NDArray[np.uint8]  # (H, W, 3) RGB


@dataclass(frozen=True)
class Scene:
    key: str
    size: tuple[int, int]  # width, height
    open_picture: Callable[[], IO[bytes]]
    words: Sequence[Word]
    questions: Sequence[Question] = ()
    captions: Sequence[str] = ()
    # For each word, where it is known, the (characters, 4, 2) corners of its characters.
    characters: Sequence[NDArray[np.float32]] = ()

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def pixels(self, width: int, height: int) -> Pixels:
        """The picture at this size. A large JPEG is decoded no finer than is needed."""
        with self.open_picture() as file, Image.open(file) as picture:
            picture.draft("RGB", (width, height))
            return resized(picture, width, height)

    def fitted(self, short_side: int, long_side: int) -> tuple[int, int]:
        return fitted(self.size, short_side, long_side)


def fitted(size: tuple[int, int], short_side: int, long_side: int) -> tuple[int, int]:
    """The size with this short side, or less if the long side would pass its limit."""
    scale = min(short_side / min(size), long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resized(picture: Image.Image, width: int, height: int) -> Pixels:
    import cv2  # web processes import this module, and should not wait for OpenCV

    decoded = np.asarray(picture.convert("RGB"))
    method = cv2.INTER_AREA if width < decoded.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(decoded, (width, height), interpolation=method), np.uint8)


class Watcher:
    """Hears progress and keeps checkpoints. This one does neither."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """May raise, to stop the training."""

    def losses(self, step: int, losses: dict[str, float]) -> None:
        """The mean of each loss since the last call."""

    def validated(self, step: int, score: float) -> None:
        pass

    def time_left(self, seconds: float) -> None:
        """Of the training; said at every step."""

    def save_checkpoint(self, checkpoint: bytes) -> None:
        pass

    def load_checkpoint(self) -> bytes | None:
        return None


@dataclass
class Outcome:
    weights: bytes  # safetensors
    metrics: dict[str, Any]  # on the test split
    facts: dict[str, str] = field(default_factory=dict)  # what a reader of the metrics should know
    examples: list[dict[str, Any]] = field(default_factory=list)
    report: dict[str, Any] = field(default_factory=dict)  # whatever else its page shows
    files: dict[str, bytes] = field(default_factory=dict)  # by name; they can be downloaded
