"""Rate candidates, and keep the best of those that cover one word."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ml.prelabel import weights
from ml.prelabel.ctc import FOREIGN, is_foreign, plain
from ml.prelabel.found import Found
from ml.prelabel.outlines import outline
from ml.prelabel.reader import consensus, sureness
from ml.prelabel.spotting import Candidate
from textocr import geometry
from textocr.word import Legibility, Word

_READABLE = 0.05  # the chance of its letters below which a candidate is illegible
_SURELY_TEXT = 0.6  # the detector's heat, without which an unread candidate is dropped
_RIVAL = 0.55  # the share of either of two candidates that the other must cover


@dataclass(frozen=True)
class Rated:
    word: Word
    height: float
    features: dict[str, float]

    @property
    def score(self) -> float:
        return weights.chance("word", self.features)


def rate(candidates: Sequence[Candidate], size: tuple[int, int]) -> list[Rated]:
    rated = []
    for candidate in candidates:
        texts, points = consensus(candidate.views), outline(candidate.ribbon, size)
        if texts and points and plain(text := texts[0]):
            word = Word(points, text, vertical=candidate.stacked)
            rated.append(Rated(word, candidate.ribbon.height, _features(candidate, text)))
    for pair in _overlapping(rated):
        one, other = rated[pair.first], rated[pair.second]
        mine, theirs = plain(one.word.text), plain(other.word.text)
        weight = other.features["sure"]
        if mine == theirs:
            relation = "seconded" if pair.of_union > 0.5 else ""
        elif pair.of_first > 0.6 and len(theirs) > len(mine):
            relation, weight = (
                "fragment",
                weight ** (2 / len(theirs)) * (1 - other.features["joined"]),
            )
        elif pair.of_second > 0.6 and len(mine) > len(theirs) + 1:
            relation = "compound"
        else:
            relation = ""
        if relation:
            one.features[relation] = max(one.features.get(relation, 0), weight)
    return rated


def _features(candidate: Candidate, text: str) -> dict[str, float]:
    letters, ribbon = plain(text), candidate.ribbon
    sure = sureness(candidate.views, text)
    return {
        "sure": sure,
        "doubt": math.log(1.002 - sure),
        "unlikely": math.log(sure + 0.01),
        "length": math.log(min(len(letters), 8)),
        "single": len(letters) == 1,
        "short": len(letters) == 2,
        "marks": not all(map(str.isalnum, text[1:-1])),
        "repeated": max(map(letters.count, letters)) > max(0.6 * len(letters), 1),
        "parted": math.log(candidate.parted),
        "joined": candidate.joined,
        "heat": candidate.heat,
        "undetected": not candidate.heat,
        "ink": candidate.match,
        "small": max(math.log(20 / ribbon.height), 0),
        "tilt": 1 - math.cos(ribbon.heading),
    }


def _overlapping(rated: Sequence[Rated]) -> list[geometry.Overlap]:
    """Small print may lie within the outline of large letters, and is no rival to them."""
    outlines = [one.word.points for one in rated]
    return [
        pair
        for pair in geometry.overlaps(outlines, outlines)
        if pair.first != pair.second
        and (
            0.4 < rated[pair.first].height / rated[pair.second].height < 2.5
            or plain(rated[pair.first].word.text) == plain(rated[pair.second].word.text)
        )
    ]


def choose(rated: Sequence[Rated]) -> list[Found]:
    """Best first."""
    ranked = sorted(rated, key=lambda one: -one.score)
    rivals = defaultdict(set)
    for pair in _overlapping(ranked):
        if max(pair.of_first, pair.of_second) > _RIVAL:
            rivals[pair.first].add(pair.second)
    kept: dict[int, Found] = {}
    for n, one in enumerate(ranked):
        word = _as_labelled(one)
        if (word.legible or one.features["heat"] > _SURELY_TEXT) and not rivals[n] & kept.keys():
            kept[n] = Found(word, round(one.score, 4))
    return list(kept.values())


def _as_labelled(one: Rated) -> Word:
    points, text = one.word.points, one.word.text
    if one.features["sure"] < _READABLE:
        return Word(points, "", Legibility.ILLEGIBLE)
    if is_foreign(text):
        return Word(points, "", Legibility.NON_LATIN)
    return Word(points, text.replace(FOREIGN, ""), vertical=one.word.vertical)
