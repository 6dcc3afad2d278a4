"""The weights of a few logistic regressions. `python -m benchmarks.prelabel_fit` fits them."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

type Features = Mapping[str, float]

FILE = Path(__file__).with_suffix(".json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(FILE.read_text())


def odds(model: str, features: Features) -> float:
    """A feature that is left out counts as 0."""
    weights = WEIGHTS[model]
    total = weights["bias"] + sum(weights.get(name, 0) * x for name, x in features.items())
    return math.exp(min(total, 50))


def chance(model: str, features: Features) -> float:
    return 1 - 1 / (1 + odds(model, features))


def logit(p: float, margin: float = 1e-4) -> float:
    return math.log((p + margin) / (max(1 - p, 0) + margin))
