"""95% intervals for scores that are ratios of sums over images, by drawing the images again."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

type Counts = Sequence[tuple[float, float]]  # hits and total, for each image

_DRAWS, _CELLS_AT_ONCE = 1000, 2_000_000
FEWEST_IMAGES = 5  # with fewer, drawing again says too little about the noise


class Estimate(TypedDict):
    value: float
    low: float | None
    high: float | None


def interval(counts: Counts) -> Estimate:
    return change([(0, 0)] * len(counts), counts)


def change(before: Counts, after: Counts) -> Estimate:
    """On the same images, drawn in pairs, so that how hard the images are cancels out."""
    table = np.hstack([np.reshape(before, (-1, 2)), np.reshape(after, (-1, 2))]).astype(float)
    value = float(_gain(table.sum(0)))
    if len(table) < FEWEST_IMAGES:
        return Estimate(value=value, low=None, high=None)
    drawn = np.concatenate([_gain(times @ table) for times in _draws(len(table))])
    low, high = np.quantile(drawn, (0.025, 0.975)).tolist()
    return Estimate(value=value, low=low, high=high)


def exceeds_noise(estimate: Estimate) -> bool:
    low, high = estimate["low"], estimate["high"]
    return low is not None and high is not None and (low > 0 or high < 0)


def _gain(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    ratios = sums[..., 0::2] / np.maximum(sums[..., 1::2], 1)
    return ratios[..., 1] - ratios[..., 0]


def _draws(images: int) -> Iterator[NDArray[np.int64]]:
    """(draws, images): how often each image is taken. The same every time."""
    rng, at_once = np.random.default_rng(0), max(_CELLS_AT_ONCE // images, 1)
    for done in range(0, _DRAWS, at_once):
        count = min(at_once, _DRAWS - done)
        taken = rng.integers(images, size=(count, images)) + images * np.arange(count)[:, None]
        yield np.bincount(taken.ravel(), minlength=taken.size).reshape(count, images)
