"""How many faults are left in work that was audited only in part."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

_TAIL = 0.025
# The interval allows for one more audited image with this share of its words wrong.
_BAD_IMAGE = 0.25


class Audited(NamedTuple):
    """An image that was drawn at random, and would otherwise have been accepted unseen."""

    chance: float  # with which it was drawn
    words: int
    faults: int


class Estimate(TypedDict):
    """Faults for each word that was annotated or audited here, with a 95% interval."""

    rate: float | None  # None if some images were accepted unseen and none like them was audited
    low: float
    high: float
    audited: int  # images in the random sample
    unseen: int  # images accepted without an audit
    imported: int  # images imported as accepted, of which nothing is known


def fault_rate(sample: Sequence[Audited]) -> tuple[float, float, float]:
    """Faults per word in the images that were not drawn, and the ends of its interval.

    Each audited image stands for (1 - chance) / chance others. Faults come in clumps and are often
    few, so the interval is a gamma one on whole images (after Fay and Feuer, 1997), not a normal.
    """
    from scipy.special import gammaincinv  # slow to import, and only freezing needs it

    chance, words, faults = np.array(sample, dtype=float).T
    weight = (1 - chance) / chance
    total, variance = weight @ faults, (weight / chance) @ faults**2
    unseen_words = max(weight @ words, 1)
    worst = max(faults.max(), _BAD_IMAGE * words.mean(), 1) / chance.min()

    def quantile(mean: float, spread: float, share: float) -> float:
        return float(gammaincinv(mean**2 / spread, share) * spread / mean) if mean else 0.0

    low = quantile(total, variance, _TAIL) // 1  # less than one fault may be none
    high = quantile(total + worst, variance + worst**2, 1 - _TAIL)
    return float(total / unseen_words), float(low / unseen_words), float(high / unseen_words)


def describe(estimate: Estimate | None) -> str:
    if estimate is None:
        return "not known, as every image was imported as accepted."
    if not estimate["unseen"]:
        said = "none that an audit finds, as every image annotated here was audited."
    elif estimate["rate"] is None:
        said = "not known yet, as no image of the random sample has been audited."
    else:
        said = (
            f"an estimated {estimate['rate']:.2%} of words (95% interval {estimate['low']:.2%} to "
            f"{estimate['high']:.2%}). Images audited at random: {estimate['audited']:,}; "
            f"accepted unseen: {estimate['unseen']:,}."
        )
    if estimate["imported"]:
        said += f" Not covered: images imported as accepted ({estimate['imported']:,})."
    return said
