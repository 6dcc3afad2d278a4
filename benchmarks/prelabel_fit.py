"""Fit ml/prelabel/weights.json on the tuning photos: `python -m benchmarks.prelabel_fit STAGE…`.

Each stage builds on those before it.
"""

import json
import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.prelabel_photos import data_sets, picture_of
from benchmarks.suspects_faults import FAULTS, KINDS, RARE_KINDS, SHARE, plant
from ml.data import Scene
from ml.prelabel import choosing, weights
from ml.prelabel.ctc import is_foreign, plain
from ml.prelabel.engine import PHOTO_EFFORT, Engine
from ml.prelabel.evidence import gather
from ml.prelabel.spotting import Search
from ml.prelabel.weights import Features
from textocr import geometry
from textocr.metrics import spotting
from textocr.word import Word

# The features that each model sees; the one that is true, or "" for none; the example's weight.
type Example = tuple[Mapping[str, Features], str, float]

_PLANTINGS, _PLANTED = 3, 0.3


def fit(examples: Sequence[Example], ridge: float = 0.3) -> dict[str, dict[str, float]]:
    """Multinomial logistic regression, in which each model gives its odds against none."""
    terms = sorted(
        {(m, name) for seen, _, _ in examples for m in seen for name in ("bias", *seen[m])}
    )
    models = sorted({model for model, _ in terms})
    values = np.array(
        [
            [name == "bias" or seen.get(m, {}).get(name, 0) for m, name in terms]
            for seen, _, _ in examples
        ],
        dtype=float,
    )
    owner = np.array([[model == m for m in models] for model, _ in terms])
    barred = np.array([[-1e3 * (m not in seen) for m in models] for seen, _, _ in examples])
    true = np.array([[m == label for m in models] for _, label, _ in examples])
    share = np.array([weight * (not label or label in seen) for seen, label, weight in examples])
    pull = ridge * np.array([name != "bias" for _, name in terms])

    def loss(w: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = values @ (w[:, None] * owner) + barred
        total = np.logaddexp(0, logsumexp(logits, axis=1))
        errors = share[:, None] * (np.exp(logits - total[:, None]) - true)
        cost = share @ (total - (logits * true).sum(axis=1)) + pull @ w**2 / 2
        return cost, (values.T @ errors * owner).sum(axis=1) + pull * w

    best = minimize(loss, np.zeros(len(terms)), jac=True, method="L-BFGS-B").x
    fitted = list(zip(terms, best.round(2).tolist(), strict=True))
    return {model: {name: w for (m, name), w in fitted if m == model} for model in models}


def space_examples(search: Search, truths: Sequence[Word]) -> Iterator[Example]:
    """Gaps between two letters that both lie in legible words.

    Total-Text often parts words at a hyphen or a full stop, which the paper's rules do not.
    """
    tree = shapely.STRtree(geometry.shapes([word.points for word in truths if word.legible]))
    for line in search.lines:
        if line.letters and line.frames.evidence > 0.5 * len(line.letters):
            places = line.ribbon.at([x.centre / len(line.frames) for x in line.letters], 0.5)
            owners = [set(tree.query(shapely.Point(p.real, p.imag), "within")) for p in places]
            for gap, (before, after) in zip(line.gaps, pairwise(owners), strict=True):
                if len(before) == len(after) == 1:
                    yield {"space": gap}, "space" * (before != after and not gap["before_mark"]), 1


def word_examples(search: Search, truths: Sequence[Word]) -> Iterator[Example]:
    for one in choosing.rate(search.candidates, search.reader.picture.size):
        if not is_foreign(one.word.text) and (right := _rightness(one, truths)) is not None:
            yield {"word": one.features}, "word", right
            yield {"word": one.features}, "", 1 - right


def _rightness(one: choosing.Rated, truths: Sequence[Word]) -> float | None:
    """Total-Text leaves out punctuation, and ICDAR 2015 marks short words as illegible. The paper's
    rules do neither, so a word that is wrong only by those habits counts as mostly right.
    """
    matching, letters = spotting.match(truths, [one.word]), plain(one.word.text)
    if matching.ignored:
        return 0.7 if len(letters) < 3 and one.features["sure"] > 0.95 else None
    pairs = matching.pairs
    return max(
        (same or 0.7 * (plain(truths[n].text) == letters) for n, _, same in pairs), default=0
    )


def suspect_examples(engine: Engine, scene: Scene, turns: int) -> Iterator[Example]:
    """Many faults are planted, and weighed down to the share that the benchmark has."""
    picture, truths = picture_of(scene), list(scene.words)
    for _ in range(turns):
        truths = [
            replace(word, points=geometry.to_upright(word.points, 6, picture.height, picture.width))
            for word in truths
        ]
        picture = picture.transpose(Image.Transpose.ROTATE_270)
    found, weight = engine.detect(picture), (0.2 if turns else 1) / _PLANTINGS
    rarer = SHARE / (1 - SHARE) * (1 - _PLANTED) / _PLANTED
    for seed in range(_PLANTINGS):
        chance = random.Random(f"{scene.key} {seed}")
        planted = plant(truths, picture.size, chance, _PLANTED, KINDS | RARE_KINDS)
        for one in gather(engine.finder(picture), planted.words, found):
            kind = planted.fault_at(one.index, one.word.points)
            fault = FAULTS[kind.name] if kind else ""
            yield one.signs, fault, weight * (rarer if kind else 1)


def examples_for(stage: str, engine: Engine) -> Iterator[Example]:
    for n, scene in enumerate(chain(*data_sets("tuning").values())):
        if stage == "suspects":
            yield from suspect_examples(engine, scene, 0)
            # No word in these photos is upside down, which must not become a rule.
            if n % 8 == 0:
                yield from suspect_examples(engine, scene, (2, 1, 2, 3)[n // 8 % 4])
        else:
            search = engine.finder(picture_of(scene), PHOTO_EFFORT).everywhere()
            yield from {"space": space_examples, "word": word_examples}[stage](search, scene.words)


def save(fitted: dict[str, dict[str, float]]) -> None:
    weights.WEIGHTS.update(fitted)
    weights.FILE.write_text(json.dumps(weights.WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    for stage in sys.argv[1:] or ("space", "word", "suspects"):
        save(fit(list(examples_for(stage, Engine())), 0.03 if stage == "suspects" else 0.3))
