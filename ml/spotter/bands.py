"""The strip of a ring that a word lies along: fitted to outlines, and cut out straight."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.data import Pixels
from ml.recognisers.features import HEIGHT, SIZE, WIDTH

type Floats = NDArray[np.floating]

_AT_ONCE = 128
_TURNS = np.radians([0, -3, 3, -7, 7, -13, 13, -22, 22], dtype=np.float32)
# Curvatures, per length of the word's chord. The first is as good as straight.
_ARCHES = (0.2, 0.4, 0.7, 1, 1.3, 1.7, 2.1, 2.6, 3.2, 4, 5, 6.5)
_BENDS = np.array([1e-3, *_ARCHES, *(-bend for bend in _ARCHES)], np.float32)
# A band must be this much smaller to be preferred to a straighter or more level one.
_HANDICAPS = (
    1 + 0.1 * np.abs(_TURNS)[:, None] + 0.04 * (np.abs(_BENDS) > 0.1) + 0.02 * np.abs(_BENDS)
)
_MARGIN = 0.1  # around a strip, in thicknesses


@dataclass(frozen=True)
class Bands:
    """Each field has a value for each word."""

    centre: NDArray[np.complexfloating]  # x + yi
    angle: Floats  # of the reading direction there
    curvature: Floats  # positive for an arch
    length: Floats
    thickness: Floats

    @classmethod
    def around(cls, polygons: Floats, angles: Floats) -> Self:
        """The smallest that hold these (R, K, 2) outlines and read roughly at these angles."""
        parts = range(0, max(len(polygons), 1), _AT_ONCE)
        fits = (_fit(polygons[n : n + _AT_ONCE], angles[n : n + _AT_ONCE]) for n in parts)
        return cls(*map(np.concatenate, zip(*fits, strict=True)))

    def __getitem__(self, index: NDArray[np.integer | np.bool_] | slice) -> "Bands":
        return Bands(**{name: values[index] for name, values in vars(self).items()})

    def turned(self, which: NDArray[np.bool_]) -> "Bands":
        """With these read from their other end."""
        curvature = np.where(which, -self.curvature, self.curvature)
        return replace(self, angle=self.angle + np.pi * which, curvature=curvature)

    def jogged(self, rng: np.random.Generator) -> "Bands":
        """Off by as much as a detection is."""
        along, across, turn, bend, longer, thicker = rng.standard_normal((6, len(self.angle)))
        stout = np.minimum(self.thickness / self.length, 0.6)
        return Bands(
            self.centre + (along + across * 1j) * 0.06 * self.thickness,
            self.angle + turn * 0.15 * stout,
            self.curvature + bend * 0.4 * stout / self.length,
            self.length * (1 + longer * 0.12 * stout),
            self.thickness * np.exp(thicker * 0.12),
        )

    def points(self, along: Floats, across: Floats) -> NDArray[np.complex64]:
        """(R, rows, columns) places, given as (..., columns) and (..., rows) shares of the band."""
        run = along * self.length[:, None]
        turn = run * self.curvature[:, None]
        heading = np.exp(1j * self.angle)[:, None]
        spine = self.centre[:, None] + heading * run * np.sinc(turn / 2 / np.pi) * np.exp(
            0.5j * turn
        )
        down = (1j * heading * np.exp(1j * turn) * self.thickness[:, None]).astype(np.complex64)
        offsets = np.asarray(across, np.float32)[..., None] * down[:, None]
        return np.asarray(spine.astype(np.complex64)[:, None] + offsets, np.complex64)

    def outlines(self) -> list[NDArray[np.float32]]:
        """Clockwise from each word's top-left; four points for a straight word."""
        top, bottom = self.points(np.linspace(-0.5, 0.5, 7), np.array([-0.5, 0.5])).swapaxes(0, 1)
        rings = np.ascontiguousarray(np.hstack([top, bottom[:, ::-1]]))
        points = rings.view(np.float32).reshape(len(rings), 14, 2)
        straight = np.abs(self.curvature * self.length) < 0.05
        return [p[[0, 6, 7, 13]] if s else p for p, s in zip(points, straight, strict=True)]

    def cut(self, picture: Pixels) -> NDArray[np.uint8]:
        """(R, HEIGHT, WIDTH) grey strips. Sampled twice as finely, as large words would alias."""
        grey, strips = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), [np.empty((0, WIDTH), np.uint8)]
        for start in range(0, len(self.angle), _AT_ONCE):
            part = self[start : start + _AT_ONCE]
            reach = 0.5 + _MARGIN * part.thickness / part.length
            along, across = (np.linspace(-1, 1, 2 * side) for side in SIZE)
            places = part.points(along * reach[:, None], across * (0.5 + _MARGIN)) - (0.5 + 0.5j)
            x, y = np.stack([places.real, places.imag]).reshape(2, -1, 2 * WIDTH)
            fine = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            halved = cv2.resize(fine, (WIDTH, len(fine) // 2), interpolation=cv2.INTER_AREA)
            strips.append(np.asarray(halved, np.uint8))
        return np.concatenate(strips).reshape(-1, HEIGHT, WIDTH)


def _fit(polygons: Floats, angles: Floats) -> tuple[np.ndarray, ...]:
    """Try each turn and bend on each outline: arrays are (R, turns, bends, points)."""
    corners = (polygons @ np.array([1, 1j])).astype(np.complex64)
    edges = np.roll(corners, -1, 1) - corners
    middles = corners + edges / 2
    weights = np.abs(edges) + 1e-6
    origin = (middles * weights).sum(1) / weights.sum(1)
    heading = np.exp(1j * (angles[:, None] + _TURNS)).astype(np.complex64)
    level = (np.hstack([corners, middles]) - origin[:, None])[:, None] / heading[:, :, None]
    chord = np.maximum(np.ptp(level[:, 0].real, axis=1), 1)
    level = (level / chord[:, None, None])[:, :, None]
    x, y = level.real * _BENDS[:, None], 1 - level.imag * _BENDS[:, None]
    along, across = np.arctan2(x, y), 1 - np.sqrt(x * x + y * y)
    run, depth = np.ptp(along, axis=3) / np.abs(_BENDS), np.ptp(across, axis=3)
    radius = 1 - (across.min(3) + across.max(3)) / 2  # of the spine, over that of the bend
    length, thickness = run * radius, depth / np.abs(_BENDS)
    # A fan is no band, unless nothing else will do.
    cost = (length * thickness + 1e-4) * _HANDICAPS + 1e3 * (depth > radius)
    turn, bend = np.divmod(cost.reshape(len(cost), _HANDICAPS.size).argmin(1), len(_BENDS))
    best = np.arange(len(cost)), turn, bend
    middle, curvature = (along[best].min(1) + along[best].max(1)) / 2, _BENDS[bend] / chord
    offset = 1j * (1 - radius[best] * np.exp(1j * middle.astype(float))) / curvature
    return (
        origin + heading[best[:2]] * offset,
        angles + _TURNS[turn] + middle,
        curvature / np.maximum(radius[best], 1e-3),
        np.maximum(length[best] * chord, 1),
        np.maximum(thickness[best] * chord, 1),
    )
