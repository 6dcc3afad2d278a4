"""Fit ml/prelabel/weights.json on the tuning photos: `python -m benchmarks.prelabel_fit STAGE…`.

Each stage builds on those before it.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.prelabel_photos import data_sets, picture_of
from ml.prelabel import choosing, weights
from ml.prelabel.ctc import is_foreign, plain
from ml.prelabel.engine import PHOTO_EFFORT, Engine
from ml.prelabel.spotting import Search
from ml.prelabel.weights import Features
from textocr import geometry
from textocr.metrics import spotting
from textocr.word import Word

# The features that each model sees; the one that is true, or "" for none; the example's weight.
type Example = tuple[Mapping[str, Features], str, float]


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
    """Gaps between two letters that both lie in legible words."""
    tree = shapely.STRtree(geometry.shapes([word.points for word in truths if word.legible]))
    for line in search.lines:
        if line.letters and line.frames.evidence > 0.5 * len(line.letters):
            places = line.ribbon.at([x.centre / len(line.frames) for x in line.letters], 0.5)
            owners = [set(tree.query(shapely.Point(p.real, p.imag), "within")) for p in places]
            for gap, (before, after) in zip(line.gaps, pairwise(owners), strict=True):
                if len(before) == len(after) == 1:
                    yield {"space": gap}, "space" * (before != after), 1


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


def examples_for(stage: str, engine: Engine) -> Iterator[Example]:
    for scene in chain(*data_sets("tuning").values()):
        picture = picture_of(scene)
        search = engine.finder(picture, PHOTO_EFFORT).everywhere()
        yield from {"space": space_examples, "word": word_examples}[stage](search, scene.words)


def save(fitted: dict[str, dict[str, float]]) -> None:
    weights.WEIGHTS.update(fitted)
    weights.FILE.write_text(json.dumps(weights.WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    for stage in sys.argv[1:] or ("space", "word", "suspects"):
        save(fit(list(examples_for(stage, Engine()))))
