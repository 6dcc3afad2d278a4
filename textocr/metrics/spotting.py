"""Detection and end-to-end precision, recall and F, by the ICDAR 2015 rules on polygons."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from textocr import geometry
from textocr.word import Legibility, Word

_SHED = tuple("!?.:,*\"()·[]/'")
_AS_SPACES = str.maketrans(dict.fromkeys(_SHED, " "))
_SPOTTABLE = re.compile(
    "[-A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01bf\u01c4-\u027f\u0386-\u03ff]{3,}"
)


@dataclass(frozen=True)
class Matching:
    """How one image's predictions met its truths."""

    truths: int  # legible ones
    predictions: int
    ignored: frozenset[int]  # predictions that lie in a don't-care region
    pairs: list[tuple[int, int, bool]]  # truth, prediction, and whether the text is right

    def counts(self) -> dict[str, dict[str, tuple[float, float]]]:
        """Each score as hits and a total, which add up over images."""
        kept, read = self.predictions - len(self.ignored), sum(right for *_, right in self.pairs)
        return {
            name: {
                "precision": (hits, kept),
                "recall": (hits, self.truths),
                "f": (2 * hits, kept + self.truths),
            }
            for name, hits in (("detection", len(self.pairs)), ("end_to_end", read))
        }


def match(truths: Sequence[Word], predictions: Sequence[Word]) -> Matching:
    """Each legible truth, in order, takes the first free prediction that it overlaps by half."""
    wanted = geometry.shapes([word.points for word in truths], truncate=True)
    given = geometry.shapes([word.points for word in predictions], truncate=True)
    t, p = shapely.STRtree(given).query(wanted)
    order = np.lexsort((p, t))
    t, p = t[order], p[order]
    legible = np.array([word.legible for word in truths], dtype=bool)[t]
    true, own = shapely.area(wanted)[t], shapely.area(given)[p]
    # An IoU over a half, or over half of the prediction in a don't-care region.
    needed = np.where(legible, (true + own) / 3, own / 2)
    # Most neighbours' bounds share too little for that, and intersecting is what takes the time.
    a, b = shapely.bounds(wanted)[t], shapely.bounds(given)[p]
    most = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(1)
    hit = np.minimum(most, np.minimum(true, own)) > needed
    hit[hit] = shapely.area(shapely.intersection(wanted[t[hit]], given[p[hit]])) > needed[hit]
    ignored = frozenset(p[hit & ~legible].tolist())

    pairs: list[tuple[int, int, bool]] = []
    taken = set(ignored)
    for truth, prediction in zip(t[hit & legible].tolist(), p[hit & legible].tolist(), strict=True):
        if prediction not in taken and not (pairs and pairs[-1][0] == truth):
            taken.add(prediction)
            right = reads_as(truths[truth].text, predictions[prediction].text)
            pairs.append((truth, prediction, right))
    return Matching(sum(word.legible for word in truths), len(predictions), ignored, pairs)


def match_all(
    truths: Iterable[Sequence[Word]], predictions: Iterable[Sequence[Word]]
) -> list[Matching]:
    """Image by image."""
    return [match(*pair) for pair in zip(truths, predictions, strict=True)]


def for_word_spotting(truths: Sequence[Word]) -> list[Word]:
    """Labels as ICDAR's word-spotting task takes them: all but plain words are don't-care."""
    texts = (re.sub("'[sS]$", "", w.text).strip("-").translate(_AS_SPACES).strip() for w in truths)
    return [
        Word(word.points, text)
        if _SPOTTABLE.fullmatch(text)
        else Word(word.points, "", Legibility.ILLEGIBLE)
        for word, text in zip(truths, texts, strict=True)
    ]


def reads_as(truth: str, predicted: str) -> bool:
    """Equal but for case. The truth may shed one mark of punctuation at either end."""
    truth = truth.upper()
    starts = (0, 1) if truth.startswith(_SHED) else (0,)
    ends = (None, -1) if truth.endswith(_SHED) else (None,)
    return predicted.upper() in {truth[start:end] for start in starts for end in ends}


def score(matchings: Iterable[Matching]) -> dict[str, dict[str, float]]:
    nothing = Matching(0, 0, frozenset(), []).counts()
    counts = [nothing, *(matching.counts() for matching in matchings)]

    def ratio(task: str, measure: str) -> float:
        hits, total = map(sum, zip(*(count[task][measure] for count in counts), strict=True))
        return hits / max(total, 1)

    return {task: {measure: ratio(task, measure) for measure in nothing[task]} for task in nothing}


def suppress(words: Sequence[Word], scores: Sequence[float], limit: float = 0.2) -> list[int]:
    """Indices of the words that no better one overlaps, best first.

    Overlap is the intersection of two convex hulls over the hull of both. On equal scores the
    larger hull wins, then the later one.
    """
    hulls = shapely.convex_hull(geometry.shapes([word.points for word in words]))
    a, b = shapely.STRtree(hulls).query(hulls, predicate="intersects")
    a, b = a[a < b], b[a < b]
    both = shapely.area(shapely.convex_hull(shapely.union(hulls[a], hulls[b])))
    clash = shapely.area(shapely.intersection(hulls[a], hulls[b])) > limit * both
    rivals: list[set[int]] = [set() for _ in words]
    for one, other in zip(a[clash].tolist(), b[clash].tolist(), strict=True):
        rivals[one].add(other)
        rivals[other].add(one)
    kept: dict[int, None] = {}
    for index in np.lexsort((shapely.area(hulls), np.array(scores)))[::-1].tolist():
        if not any(rival in kept for rival in rivals[index]):
            kept[index] = None
    return list(kept)
