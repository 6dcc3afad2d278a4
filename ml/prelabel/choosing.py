"""Rate candidates, and keep the best of those that cover one word."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import expit

from ml.prelabel.ctc import FOREIGN, plain
from ml.prelabel.found import Found
from ml.prelabel.outlines import outline
from ml.prelabel.overlaps import overlaps
from ml.prelabel.reader import consensus, is_foreign
from ml.prelabel.spotting import Candidate
from textocr import limits
from textocr.word import Legibility, Word

# Of a logistic regression. `benchmarks/prelabel_fit.py` prints them.
WEIGHTS = {
    "bias": -3.86,
    "sure": 1.77,
    "least_sure": -0.31,
    "doubt": -0.33,
    "unlikely": 1.41,
    "length": 0.36,
    "single": -3.92,
    "marks": -3.33,
    "spaced": -3.27,
    "heat": 2.61,
    "seen": 0.16,
    "ink": 0.45,
    "small": -2.25,
    "narrow": 0.19,
    "tilt": -0.56,
    "seconded": 1.01,
    "fragment": -2.97,
    "compound": -0.68,
    "disputed": 0.23,
}
_READABLE = 0.08


@dataclass(frozen=True)
class Rated:
    word: Word
    features: dict[str, float]

    @property
    def score(self) -> float:
        return float(expit(sum(w * self.features[name] for name, w in WEIGHTS.items())))


def rate(candidates: Sequence[Candidate], size: tuple[int, int]) -> list[Rated]:
    rated = []
    for candidate in candidates:
        texts, points = consensus(candidate.views), outline(candidate.ribbon, size)
        if texts and points and plain(texts[0][0]):
            text = texts[0][0][: limits.MAX_WORD_CHARACTERS]
            rated.append(Rated(Word(points, text), _features(candidate, text)))
            rated[-1].features["_c"] = candidate
    outlines = [one.word.points for one in rated]
    for pair in overlaps(outlines, outlines):
        one, other = rated[pair.one], rated[pair.other]
        mine, theirs = plain(one.word.text), plain(other.word.text)
        sure = other.features["sure"]
        if pair.one == pair.other:
            continue
        if mine == theirs:
            name = "seconded" if pair.iou > 0.5 else ""
        elif pair.of_one > 0.6 and len(theirs) > len(mine):
            name = "fragment"
        elif pair.of_other > 0.6 and len(mine) > len(theirs) + 1:
            name = "compound"
        else:
            name = "disputed" if pair.iou > 0.4 else ""
        if name:
            one.features[name] = max(one.features[name], sure)
    return rated


def _features(candidate: Candidate, text: str) -> dict[str, float]:
    letters, ribbon = plain(text), candidate.ribbon
    chances = [math.exp(view.plain.log_likelihood(letters)) for view in candidate.views]
    mean = sum(chances) / len(chances)
    return {
        "bias": 1,
        "sure": mean,
        "least_sure": min(chances),
        "doubt": math.log(1.002 - min(mean, 1)),
        "unlikely": math.log(mean + 0.01),
        "length": math.log(min(len(letters), 8)),
        "single": len(letters) == 1,
        "marks": sum(not letter.isalnum() for letter in text[1:-1]) > 0,
        "spaced": max(min(view.chance_of(" ")[2:-2].sum(), 1) for view in candidate.views),
        "heat": candidate.line.heat,
        "seen": candidate.line.seen > 1,
        "ink": candidate.match,
        "small": max(math.log(20 / ribbon.height), 0),
        "narrow": max(math.log(0.45 * len(letters) / ribbon.aspect), 0),
        "tilt": 1 - math.cos(ribbon.heading),
    } | dict.fromkeys(("seconded", "fragment", "compound", "disputed"), 0)


def choose(rated: Sequence[Rated]) -> list[Found]:
    """Best first."""
    ranked = sorted(rated, key=lambda one: -one.score)
    outlines = [one.word.points for one in ranked]
    rivals = defaultdict(set)
    for pair in overlaps(outlines, outlines):
        if max(pair.of_one, pair.of_other) > 0.55:
            rivals[pair.one].add(pair.other)
    kept: dict[int, Found] = {}
    for n, one in enumerate(ranked):
        if not rivals[n] & kept.keys():
            kept[n] = Found(_as_labelled(one), round(one.score, 4))
    return list(kept.values())


def _as_labelled(one: Rated) -> Word:
    points, text = one.word.points, one.word.text
    if is_foreign(text):
        return Word(points, "", Legibility.NON_LATIN)
    if one.features["sure"] < _READABLE:
        return Word(points, "", Legibility.ILLEGIBLE)
    return Word(points, text.replace(FOREIGN, ""))
