"""The work that both products are given: TextOCR's validation labels, on one stand-in photo."""

import math
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from PIL import Image

from benchmarks.samples import SAMPLES, TEXTOCR_VAL
from textocr import geometry
from textocr.formats import reading, sources
from textocr.formats.record import Findings, Record
from textocr.word import Legibility, Word

SIZE = (1024, 1024)  # TextOCR's photos are 1,024 pixels on their longer side
_SAVED, _EDITED = 50, 2000


def text_of(word: Word) -> str:
    """As TextOCR's own files have it."""
    return word.text if word.legible else "."


class Labels:
    def __init__(self, scratch: Path, share: float) -> None:
        self._share = share
        self.photo = scratch / "photo.jpg"
        Image.open(SAMPLES / "total-text/train_images/img1004.jpg").resize(SIZE).save(self.photo)
        with ExitStack() as stack:
            files = sources.unpack(sources.on_disk([TEXTOCR_VAL]), stack, Findings())
            read = reading.read_labels(files, Findings())
        self.records = [
            Record(f"{Path(r.name).name}.jpg", r.words, size=SIZE, key=Path(r.name).name)
            for r in read[: self.scaled(len(read))]
        ]
        self.polygons = sum(len(record.words or []) for record in self.records)
        images = [record.words or [] for record in read]
        self.densest = max(images, key=len)
        self.edited = self.densest[: self.scaled(_EDITED)]
        # What annotators save: 50 words from each of many images, fit to be submitted.
        fifties = (words[:_SAVED] for words in images if len(words) >= _SAVED)
        self.saved = [words for words in fifties if _is_finished(words)][:100]

    def scaled(self, count: int) -> int:
        return math.ceil(count * self._share)

    def retyped(self, number: int) -> list[Word]:
        """The densest image, with another text for its first word."""
        first = replace(self.densest[0], text=f"edit{number}", legibility=Legibility.LEGIBLE)
        return [first, *self.densest[1:]]


def _is_finished(words: list[Word]) -> bool:
    typed = all(word.legibility != Legibility.UNTRANSCRIBED for word in words)
    return typed and all(geometry.are_sound([word.points for word in words]))
