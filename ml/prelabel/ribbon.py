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

from textocr import crops
from textocr.word import Points

type Pixels = NDArray[np.uint8]  # (H, W, 3) RGB
type Path = NDArray[np.complex128]
type Box = tuple[int, int, int, int]

STATIONS = np.linspace(0, 1, 17)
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

    def cut(self, picture: Image.Image, rows: int, stretch: float = 1) -> Pixels:
        """The strip, `rows` high. Unlike `crops.straighten`, its cost does not grow with the
        word's size, it samples once, and it repeats the picture's edge instead of adding black.
        """
        columns = int(np.clip(8 * round(rows * self.aspect * stretch / 8), 16, _WIDEST_STRIP))
        grid = self.at(
            (np.arange(columns) + 0.5) / columns, (np.arange(rows)[:, None] + 0.5) / rows
        )
        rim = np.concatenate([self.top, self.bottom])
        box = clipped(picture, rim.real.min(), rim.imag.min(), rim.real.max(), rim.imag.max(), 3)
        pixels = window(picture, box, min(1, 1.3 * rows / self.height))
        x = (grid.real - box[0]) * pixels.shape[1] / (box[2] - box[0]) - 0.5
        y = (grid.imag - box[1]) * pixels.shape[0] / (box[3] - box[1]) - 0.5
        x, y = x.clip(0, pixels.shape[1] - 1), y.clip(0, pixels.shape[0] - 1)
        maps = x.astype(np.float32), y.astype(np.float32)
        strip = cv2.remap(pixels, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(strip, dtype=np.uint8)


def flat(path: Path) -> Points:
    return tuple(np.stack([path.real, path.imag], axis=1).ravel().tolist())


def clipped(
    picture: Image.Image, left: float, top: float, right: float, bottom: float, margin: float = 0
) -> Box:
    """The part of a box that is in the picture; at least its nearest pixel."""
    x = min(max(math.floor(left - margin), 0), picture.width - 1)
    y = min(max(math.floor(top - margin), 0), picture.height - 1)
    return (
        x,
        y,
        min(max(math.ceil(right + margin), x + 1), picture.width),
        min(max(math.ceil(bottom + margin), y + 1), picture.height),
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
