"""How often the interval of the faults left holds the true figure, in simulated projects."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from textocr.estimates import Audited, fault_rate

# Each image's chance that a word is wrong.
TEAMS: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "steady": lambda chance, n: np.full(n, 0.01),
    "nearly perfect": lambda chance, n: np.full(n, 0.0005),
    "uneven": lambda chance, n: chance.beta(0.3, 15, n),
    "a few ruined images": lambda chance, n: np.where(chance.random(n) < 0.02, 0.4, 0.002),
}


def coverage(team: str, images: int, least_rate: float, trials: int) -> dict[str, float]:
    chance, held, widths = np.random.default_rng(0), 0, []
    for _ in range(trials):
        # As in TextOCR: 47 words an image on average, and a long tail.
        words = chance.lognormal(3.2, 1.15, images).clip(1, 2000).astype(int)
        faults = chance.binomial(words, TEAMS[team](chance, images))
        drawn_at = np.where(
            chance.random(images) < 0.3, chance.uniform(least_rate, 1, images), least_rate
        )
        drawn = chance.random(images) < drawn_at
        sample = list(map(Audited, drawn_at[drawn], words[drawn], faults[drawn]))
        _, low, high = fault_rate(sample)
        held += low <= faults[~drawn].sum() / words[~drawn].sum() <= high
        widths.append(high - low)
    return {"coverage": float(held / trials), "median width": round(float(np.median(widths)), 4)}


def run() -> dict[str, Any]:
    return {
        f"{team}, {images} images, rate {rate}": coverage(team, images, rate, 2000)
        for team, images, rate in product(TEAMS, (100, 1000), (0.05, 0.2))
    }
