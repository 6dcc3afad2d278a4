"""Where to look for lines: over a whole picture, round a click, or within a loose outline."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image

from ml.prelabel import choosing
from ml.prelabel.chains import chains_in
from ml.prelabel.found import Found
from ml.prelabel.lines import Line, lines_in
from ml.prelabel.networks import Detector
from ml.prelabel.reader import Reader
from ml.prelabel.ribbon import STATIONS, Box, Ribbon, clipped, window
from ml.prelabel.spotting import Search
from textocr import geometry

_PIXELS = 1.2e6  # that the detector sees of a whole picture
_MOST_ENLARGED = 1.7
_COARSE = 0.42  # the scale of a second look, for large letters, against the first
_CLICK_REACH = 176, 64  # pixels of a window, across and down, on either side of a click
_GOOD = 0.6  # the score that ends a search for one word


class _Window:
    """Part of a picture, resized."""

    def __init__(self, picture: Image.Image, box: Box, scale: float) -> None:
        self.pixels = window(picture, box, scale)
        self._origin = complex(*box[:2])
        self._back = max(box[2] - box[0], box[3] - box[1]) / max(self.pixels.shape[:2])

    def placed(self, lines: list[Line]) -> list[Line]:
        """From the window's pixels to the picture's."""
        return [Line(line.ribbon.moved(self._back, self._origin), line.heat) for line in lines]

    def lines(self, detector: Detector) -> list[Line]:
        return self.placed(lines_in(detector(self.pixels)))

    def chains(self) -> list[Line]:
        return self.placed([Line(ribbon, 0) for ribbon in chains_in(self.pixels)])


@dataclass(frozen=True)
class Finder:
    detector: Detector
    reader: Reader

    @property
    def _scale(self) -> float:
        return min(math.sqrt(_PIXELS / math.prod(self.reader.picture.size)), _MOST_ENLARGED)

    def everywhere(self) -> Search:
        picture, search = self.reader.picture, Search(self.reader)
        fine = _Window(picture, (0, 0, *picture.size), self._scale)
        heat = self.detector(fine.pixels)
        search.read_all(fine.placed(lines_in(heat)))
        if not self.reader.spent:
            coarse = _Window(picture, (0, 0, *picture.size), _COARSE * self._scale)
            search.read_new(fine.chains(), 4)
            # Lines that touch come apart at a higher threshold.
            search.read_new(fine.placed(lines_in(heat, 0.7)), 3)
            search.read_new(coarse.lines(self.detector), 6)
        return search

    def at(self, x: float, y: float, known: Sequence[Found]) -> Found | None:
        best = _under(known, x, y)
        if best and best.score > _GOOD / 2:
            return best
        click = shapely.Point(x, y)
        search = Search(self.reader, lambda ribbon: ribbon.grown(0.2, 0.1).shape.contains(click))
        for lines in self._lines_round(x, y, looked=bool(known)):
            near = (line for line in lines if search.wanted(line.ribbon))
            search.read_new((Line(_near(line.ribbon, x, y), line.heat) for line in near), 2)
            best = _under([*known, *self.words(search)], x, y)
            if self.reader.spent or (best and best.score > _GOOD):
                break
        return best

    def within(self, loose: Ribbon, *, trimmed: bool) -> list[Found]:
        """The words that lie at least partly in an outline; if `trimmed`, lines end at it."""
        picture, margin = self.reader.picture, 0.4 * min(loose.aspect, 1)
        box = loose.grown(2 * margin, margin).box(picture)
        area = (box[2] - box[0]) * (box[3] - box[1])
        scale = min(80 / math.sqrt(loose.length * loose.height), math.sqrt(6e4 / area))
        close = _Window(picture, box, scale)
        search = Search(self.reader, lambda ribbon: ribbon.share_in(loose) > 0.3)
        found: list[Found] = []
        for lines in (close.lines(self.detector), close.chains(), [Line(loose, 0)]):
            inside = (line for line in lines if line.ribbon.share_in(loose) > 0.2)
            if trimmed:
                inside = (Line(_inside(line.ribbon, loose), line.heat) for line in inside)
            search.read_new(sorted(inside, key=lambda line: -line.ribbon.overlap(loose)), 2)
            found = self.words(search)
            good = (Ribbon.of(one.word.points) for one in found if one.score > _GOOD)
            if any(ribbon.overlap(loose) > 0.2 for ribbon in good):
                break
        return found

    def words(self, search: Search) -> list[Found]:
        return choosing.choose(choosing.rate(search.candidates, self.reader.picture.size))

    def _lines_round(self, x: float, y: float, *, looked: bool) -> Iterator[list[Line]]:
        """By ever less likely means. What has `looked` at the whole need not be repeated."""
        scales = [(1.4 if looked else 0.9) * self._scale, 0.33 * self._scale]
        if self._scale < 0.4:  # the picture may hold print too fine for a look at the whole
            scales.append(min(5 * self._scale, 1))
        for scale in scales:
            across, down = (reach / scale for reach in _CLICK_REACH)
            box = clipped(self.reader.picture, x - across, y - down, x + across, y + down)
            seen = _Window(self.reader.picture, box, scale)
            yield seen.lines(self.detector)
            yield seen.chains()
        for height in (26 / self._scale, 52 / self._scale):
            yield [Line(Ribbon.around(complex(x, y) + height * np.linspace(-2, 2, 3), height), 0)]


def _near(line: Ribbon, x: float, y: float) -> Ribbon:
    """As much of a line as the word at a point could fill."""
    along, reach = STATIONS[np.abs(line.spine - complex(x, y)).argmin()], 5 / line.aspect
    return line.part(max(along - reach, 0), min(along + reach, 1))


def _inside(line: Ribbon, loose: Ribbon) -> Ribbon:
    held = STATIONS[shapely.intersects_xy(loose.shape, line.spine.real, line.spine.imag)]
    return line.part(held[0], held[-1]) if len(held) > 2 else line


def _under(found: Sequence[Found], x: float, y: float) -> Found | None:
    """The best word at a point. One that the point just misses counts for half."""
    shapes = geometry.shapes([one.word.points for one in found])
    away = shapely.distance(shapes, shapely.Point(x, y))
    near = np.flatnonzero(
        away <= 0.5 * shapely.area(shapes) / (shapely.length(shapes) + 1e-9)
    ).tolist()
    best = max(near, key=lambda n: found[n].score / (2 if away[n] else 1), default=None)
    return None if best is None else found[best]
