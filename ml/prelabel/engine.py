"""The pre-labeller: find, read and outline words, offline."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import shapely
from PIL import Image

from ml.prelabel import choosing, ink, spotting
from ml.prelabel.ctc import FOREIGN
from ml.prelabel.found import Found, Reading, final
from ml.prelabel.networks import Detector, Recogniser
from ml.prelabel.outlines import outline
from ml.prelabel.reader import Reader, consensus, is_foreign
from ml.prelabel.ribbon import Ribbon, clipped
from textocr import geometry
from textocr.word import Legibility, Points

__all__ = ["Engine", "Found", "Reading", "final"]


class Engine:
    """Holds only the two networks, so one engine serves any number of threads."""

    def __init__(
        self, detector: Path | None = None, recogniser: Path | None = None, threads: int = 1
    ) -> None:
        self._detector = Detector(detector, threads)
        self._recogniser = Recogniser(recogniser, threads)

    @classmethod
    def configured(cls, threads: int = 1) -> "Engine":
        """With the models that TEXTOCR_DETECTOR and TEXTOCR_RECOGNISER name, if they are set."""
        named = (os.environ.get(f"TEXTOCR_{kind}") for kind in ("DETECTOR", "RECOGNISER"))
        detector, recogniser = (Path(name).expanduser() if name else None for name in named)
        return cls(detector, recogniser, threads)

    def reader(self, picture: Image.Image) -> Reader:
        return Reader(self._recogniser, picture)

    def rated(self, picture: Image.Image) -> list[choosing.Rated]:
        reader, whole = self.reader(picture), (0, 0, *picture.size)
        fine = min(math.sqrt(1.25e6 / (picture.width * picture.height)), 1.7)
        lines = spotting.distinct(
            *(spotting.lines_at(self._detector, reader, whole, fine * k) for k in (1, 0.42))
        )
        found = [one for line in lines for one in spotting.candidates(reader, line)]
        return choosing.rate(found, picture.size)

    def detect(self, picture: Image.Image) -> list[Found]:
        """Every candidate, best first, doubtful ones included."""
        return choosing.choose(self.rated(picture))

    def word_at(
        self, picture: Image.Image, x: float, y: float, found: Sequence[Found] = ()
    ) -> Found | None:
        if known := _under(found, x, y):
            return known
        reader, half = self.reader(picture), max(picture.size) / 5
        box = clipped(picture, x - half, y - half / 2, x + half, y + half / 2)
        lines = spotting.lines_at(self._detector, reader, box, 200 / half)
        hit = shapely.intersects_xy(geometry.shapes([line.ribbon.points for line in lines]), x, y)
        near = [c for line, h in zip(lines, hit) if h for c in spotting.candidates(reader, line)]
        return _under(choosing.choose(choosing.rate(near, picture.size)), x, y)

    def read(self, picture: Image.Image, points: Points) -> Reading:
        reader = self.reader(picture)
        turns, view = reader.directed(reader.look(Ribbon.of(points).grown(0.1, 0.04)))
        texts = consensus([view.frames]) or [("", -99)]
        text, score = texts[0][0], math.exp(texts[0][1])
        if is_foreign(text):
            return Reading("", score, Legibility.NON_LATIN)
        legibility = Legibility.LEGIBLE if score > 0.1 else Legibility.ILLEGIBLE
        others = [other for other, _ in texts[1:] if FOREIGN not in other][:3]
        return Reading(text.replace(FOREIGN, ""), score, legibility, turns, others)

    def snap(self, picture: Image.Image, points: Points) -> Points | None:
        found = ink.follow(picture, self.reader(picture).look(Ribbon.of(points)))
        return outline(found.ribbon.grown(0.1, 0.1), picture.size) if found else None


def _under(found: Sequence[Found], x: float, y: float) -> Found | None:
    hit = shapely.intersects_xy(geometry.shapes([one.word.points for one in found]), x, y)
    return max((one for one, h in zip(found, hit) if h), key=lambda one: one.score, default=None)
