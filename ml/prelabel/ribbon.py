"""A band of text, straight or curved, and the level strip of pixels that it unrolls to.

Points are complex numbers, x + iy. A place on a ribbon is (along, down), both from 0 to 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from shapely.geometry.base import BaseGeometry

from textocr import crops, geometry
from textocr.word import Points

type Pixels = NDArray[np.uint8]  # (H, W, 3) RGB
type Path = NDArray[np.complexfloating]
type Box = tuple[int, int, int, int]

STATIONS = np.linspace(0, 1, 25)
_WIDEST_STRIP = 3200


@dataclass(frozen=True, eq=False)
class Ribbon:
    top: Path  # a point for each of STATIONS, in reading order
    bottom: Path

    @classmethod
    def of(cls, points: Sequence[float]) -> "Ribbon":
        top, bottom = (
            shapely.line_interpolate_point(shapely.LineString(side), STATIONS, normalized=True)
            for side in crops.sides(points)
        )
        return cls(*(shapely.get_coordinates(side) @ np.array([1, 1j]) for side in (top, bottom)))

    @classmethod
    def around(cls, spine: Path, heights: ArrayLike) -> "Ribbon":
        """Square to a centre line, which may have any number of points."""
        run = np.concatenate([[0], np.cumsum(np.abs(np.diff(spine)))])
        down = 0.5j * np.exp(1j * np.angle(np.gradient(spine, edge_order=2))) * np.asarray(heights)
        top, bottom = (np.interp(STATIONS * run[-1], run, spine + side) for side in (-down, down))
        return cls(top, bottom)

    @cached_property
    def spine(self) -> Path:
        return (self.top + self.bottom) / 2

    @cached_property
    def length(self) -> float:
        return max(float(np.abs(np.diff(self.spine)).sum()), 1e-3)

    @cached_property
    def height(self) -> float:
        return max(float(np.abs(self.bottom - self.top).mean()), 1e-3)

    @property
    def aspect(self) -> float:
        return self.length / self.height

    @property
    def heading(self) -> float:
        """The reading direction, in radians clockwise from rightwards."""
        return float(np.angle(self.spine[-1] - self.spine[0]))

    @cached_property
    def bend(self) -> float:
        """How far it turns from start to end, in radians clockwise."""
        headings = np.unwrap(np.angle(np.diff(self.spine)))
        return float(np.polyfit(STATIONS[1:], headings, 1)[0])

    @cached_property
    def shape(self) -> BaseGeometry:
        return geometry.shapes([self.points])[0]

    def overlap(self, other: "Ribbon") -> float:
        """Intersection over union."""
        shared = self._shared(other)
        return shared and shared / (self.shape.area + other.shape.area - shared)

    def share_in(self, other: "Ribbon") -> float:
        shared = self._shared(other)
        return shared and shared / self.shape.area

    def _shared(self, other: "Ribbon") -> float:
        return self.shape.intersection(other.shape).area

    def continued(self, heights: float) -> "Ribbon":
        """Longer at both ends, round the same bend, but short of a full circle."""
        spine, curve = self.spine[2:-2], self.bend / self.length
        reach = min(heights * self.height, max(5.5 - abs(self.bend), 0.1) / 2 / (abs(curve) + 1e-9))
        run = np.linspace(0, reach + self.length / 12, 9)[1:]
        ends = []
        for end, inner, sign in ((spine[0], spine[4], -1), (spine[-1], spine[-5], 1)):
            heading = np.angle(end - inner) + sign * curve * (abs(end - inner) + run) / 2
            ends.append(end + run * np.sinc(curve * run / 2 / np.pi) * np.exp(1j * heading))
        return Ribbon.around(np.concatenate([ends[0][::-1], spine, ends[1]]), self.height)

    @property
    def rightwards(self) -> "Ribbon":
        return self.turned(2) if abs(self.heading) > np.pi / 2 else self

    @property
    def points(self) -> Points:
        return flat(np.concatenate([self.top, self.bottom[::-1]]))

    def at(self, along: ArrayLike, down: ArrayLike) -> Path:
        """Beyond its ends, a ribbon runs straight on."""
        position = np.asarray(along) * (len(STATIONS) - 1)
        before = np.clip(position.astype(int), 0, len(STATIONS) - 2)
        top, bottom = (
            side[before] + (position - before) * (side[before + 1] - side[before])
            for side in (self.top, self.bottom)
        )
        return np.asarray(top + np.asarray(down) * (bottom - top))

    def part(self, start: float, end: float, top: ArrayLike = 0, bottom: ArrayLike = 1) -> "Ribbon":
        along = start + STATIONS * (end - start)
        return Ribbon(self.at(along, top), self.at(along, bottom))

    def grown(self, ends: float, sides: float) -> "Ribbon":
        """With margins, in heights."""
        return self.part(-ends / self.aspect, 1 + ends / self.aspect, -sides, 1 + sides)

    def moved(self, scale: complex, origin: complex = 0) -> "Ribbon":
        return Ribbon(self.top * scale + origin, self.bottom * scale + origin)

    def turned(self, turns: int) -> "Ribbon":
        """Starting `turns` corners further clockwise. An odd number makes it straight."""
        if turns % 2:
            across = Ribbon(self.at(1, STATIONS), self.at(0, STATIONS))
            return across.turned(turns - 1)
        return Ribbon(self.bottom[::-1], self.top[::-1]) if turns % 4 else self

    def box(self, picture: Image.Image) -> Box:
        """With the margin that interpolation needs."""
        x, y = (part(np.concatenate([self.top, self.bottom])) for part in (np.real, np.imag))
        return clipped(picture, x.min() - 3, y.min() - 3, x.max() + 3, y.max() + 3)

    def cut(self, picture: Image.Image, rows: int, stretch: float = 1) -> Pixels:
        """The strip, `rows` high. Unlike `crops.straighten`, its cost does not grow with the
        word's size, it samples once, and it repeats the picture's edge instead of adding black.
        """
        columns = int(np.clip(8 * round(rows * self.aspect * stretch / 8), 16, _WIDEST_STRIP))
        grid = self.at(
            (np.arange(columns) + 0.5) / columns, (np.arange(rows)[:, None] + 0.5) / rows
        )
        box = self.box(picture)
        pixels = window(picture, box, min(1, 1.3 * rows / self.height))
        x = (grid.real - box[0]) * pixels.shape[1] / (box[2] - box[0]) - 0.5
        y = (grid.imag - box[1]) * pixels.shape[0] / (box[3] - box[1]) - 0.5
        x, y = x.clip(0, pixels.shape[1] - 1), y.clip(0, pixels.shape[0] - 1)
        maps = x.astype(np.float32), y.astype(np.float32)
        strip = cv2.remap(pixels, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(strip, dtype=np.uint8)


def flat(path: Path) -> Points:
    return tuple(np.stack([path.real, path.imag], axis=1).ravel().tolist())


def clipped(picture: Image.Image, left: float, top: float, right: float, bottom: float) -> Box:
    """The part of a box that is in the picture; at least its nearest pixel."""
    x = min(max(math.floor(left), 0), picture.width - 1)
    y = min(max(math.floor(top), 0), picture.height - 1)
    return (
        x,
        y,
        min(max(math.ceil(right), x + 1), picture.width),
        min(max(math.ceil(bottom), y + 1), picture.height),
    )


def window(picture: Image.Image, box: Box, scale: float) -> Pixels:
    """Part of a picture, resized, at a cost that depends only on the size of the result."""
    sides = box[2] - box[0], box[3] - box[1]
    scale = min(scale, 2 * _WIDEST_STRIP / max(sides))
    width, height = (max(round(side * scale), 1) for side in sides)
    if scale < 1 / 4:
        sampled = picture.resize((4 * width, 4 * height), Image.Resampling.NEAREST, box)
        return np.asarray(sampled.reduce(4))
    method = Image.Resampling.BILINEAR if scale < 1 else Image.Resampling.BICUBIC
    return np.asarray(picture.crop(box).resize((width, height), method))
