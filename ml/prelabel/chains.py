"""Lines of text found without the detector, as chains of like blots.

The detector often misses lettering that runs round a badge or an arch. Chains also form on fences
and windows, so the recogniser has the last word.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ml.prelabel.ribbon import Path, Pixels, Ribbon

_SMALLEST, _FEWEST = 8, 4  # pixels across a blot; blots in a chain
_SHARPEST_TURN = 0.7  # radians
_NEIGHBOURS = 6


@dataclass(frozen=True)
class _Blots:
    centres: Path
    sizes: NDArray[np.float64]
    colours: NDArray[np.float64]
    rims: list[Path]


def chains_in(pixels: Pixels) -> list[Ribbon]:
    """Those most like lettering first. Each runs rightwards, which may not be how it reads."""
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), dtype=np.uint8)
    rated = []
    for mask in _masks(grey):
        blots = _blots(mask, pixels)
        rated += [_ribbon(blots, chain) for chain in _chains(blots) if len(chain) >= _FEWEST]
    return [ribbon for _, ribbon in sorted(rated, key=lambda one: -one[0])]


def _masks(grey: NDArray[np.uint8]) -> Iterator[NDArray[np.uint8]]:
    """What is lighter, or darker, than the middle of the shades round it; near and far."""
    for reach in (15, 45):
        square = np.ones((reach, reach), np.uint8)
        high = cv2.blur(cv2.dilate(grey, square), (reach, reach))
        low = cv2.blur(cv2.erode(grey, square), (reach, reach))
        middle, marked = cv2.addWeighted(high, 0.5, low, 0.5, 0), cv2.subtract(high, low) > 30
        yield ((grey > middle) & marked).view(np.uint8)
        yield ((grey < middle) & marked).view(np.uint8)


def _blots(mask: NDArray[np.uint8], pixels: Pixels) -> _Blots:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    width, height, area = stats[:, 2:].T
    long = np.maximum(width, height)
    fit = (long >= _SMALLEST) & (long < max(mask.shape) / 4) & (area > 0.08 * long**2)
    centres, sizes, colours, rims = [], [], [], []
    for label in np.flatnonzero(fit[1:]) + 1:
        x, y, w, h, _ = stats[label].tolist()
        inside = (labels[y : y + h, x : x + w] == label).view(np.uint8)
        hull = cv2.convexHull(cv2.findNonZero(inside))
        middle, sides, _ = cv2.minAreaRect(hull)
        corner = complex(x + 0.5, y + 0.5)
        centres.append(corner + complex(*middle))
        sizes.append(max(sides) + 1)
        colours.append(cv2.mean(pixels[y : y + h, x : x + w], inside)[:3])
        rims.append(hull.reshape(-1, 2) @ np.array([1, 1j]) + corner)
    return _Blots(np.array(centres), np.array(sizes), np.array(colours), rims)


def _chains(blots: _Blots) -> Iterator[list[int]]:
    """Join the nearest like blots first, as long as each chain stays smooth and never forks."""
    centres, sizes = blots.centres, blots.sizes
    if len(centres) < _FEWEST:
        return
    places = np.column_stack([centres.real, centres.imag])
    nearest = np.asarray(KDTree(places).query(places, min(_NEIGHBOURS + 1, len(places)))[1])
    one, other = np.repeat(nearest[:, 0], nearest.shape[1] - 1), nearest[:, 1:].ravel()
    apart = 2 * np.abs(centres[one] - centres[other]) / (sizes[one] + sizes[other])
    unlike = np.abs(np.log(sizes[one] / sizes[other]))
    tint = np.abs(blots.colours[one] - blots.colours[other]).max(axis=1)
    fit = np.flatnonzero((apart > 0.25) & (apart < 1.9) & (unlike < 0.5) & (tint < 45))
    fit = fit[np.argsort((apart + 1.5 * unlike + tint / 60)[fit])]
    links: list[list[int]] = [[] for _ in centres]
    far_end = list(range(len(centres)))

    def may_join(end: int, to: int) -> bool:
        turns = ((centres[to] - centres[end]) / (centres[end] - centres[n]) for n in links[end])
        return len(links[end]) < 2 and all(abs(np.angle(turn)) < _SHARPEST_TURN for turn in turns)

    for a, b in zip(one[fit].tolist(), other[fit].tolist(), strict=True):
        if far_end[a] != b and may_join(a, b) and may_join(b, a):
            links[a].append(b)
            links[b].append(a)
            first, last = far_end[a], far_end[b]
            far_end[first], far_end[last] = last, first
    for start, linked in enumerate(links):
        if len(linked) == 1 and start < far_end[start]:
            chain = [start, linked[0]]
            while len(links[chain[-1]]) == 2:
                chain.append(sum(links[chain[-1]]) - chain[-2])
            yield chain


def _ribbon(blots: _Blots, chain: list[int]) -> tuple[float, Ribbon]:
    """How much a chain looks like lettering, and the ribbon round it."""
    centres = blots.centres[chain]
    run = np.concatenate([[0], np.cumsum(np.abs(np.diff(centres)))])
    swept = np.ptp(np.unwrap(np.angle(centres[2:] - centres[:-2])))
    degree = min(2 + int(swept / 0.9), len(chain) // 2, 6)
    curve = np.polynomial.Polynomial.fit(run, centres, degree)
    headings = np.exp(1j * np.angle(curve.deriv()(run)))
    levelled = [blots.rims[n] / heading for n, heading in zip(chain, headings, strict=True)]
    heights = np.array([np.ptp(rim.imag) + 1 for rim in levelled])
    height = np.quantile(heights, 0.75)
    ribbon = Ribbon.around(curve(np.linspace(0, run[-1], 33)), 1.3 * height).grown(0.7, 0)
    # Letters are of one height, sit on one line, and are taller than they are wide.
    rough = np.abs(centres - curve(run)).mean() / height + np.abs(np.log(heights / height)).mean()
    squat = np.log(np.median(blots.sizes[chain]) / height).clip(0)
    likeness = np.log(len(chain)) + 0.4 * np.log(height) - 5 * rough - 2 * squat
    return likeness, ribbon.rightwards
