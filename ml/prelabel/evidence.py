"""Pair each label with what was found there, and gather the signs of its faults."""

from collections import defaultdict
from collections.abc import Sequence

from ml.prelabel import weights
from ml.prelabel.ctc import plain
from ml.prelabel.finding import Finder
from ml.prelabel.found import Found
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.signs import Evidence, Examination, twin_of
from textocr import geometry
from textocr.differences import Fault
from textocr.word import Word

_OWNED = 0.6  # the overlap from which a found word is one label's and no other's
_WORTH_PROPOSING = 0.1  # the score of a word that nobody labelled


def gather(finder: Finder, words: Sequence[Word], found: Sequence[Found]) -> list[Evidence]:
    """For each word in order, and then for what was found besides."""
    ribbons = [Ribbon.of(word.points) for word in words]
    outlines = [one.word.points for one in found]
    labelled = geometry.overlaps([word.points for word in words], outlines)
    labelled.sort(key=lambda pair: pair.of_union)
    owners = {pair.second: pair.first for pair in labelled if pair.of_union > _OWNED}
    near = defaultdict(list)
    for pair in geometry.overlaps([ribbon.grown(1, 0.6).points for ribbon in ribbons], outlines):
        if owners.get(pair.second, pair.first) == pair.first:
            near[pair.first].append(found[pair.second])

    gathered, explained = [], set()
    legible = [(word, ribbon) for word, ribbon in zip(words, ribbons, strict=True) if word.legible]
    shortest = min((len(word.text) for word, _ in legible), default=3)
    for n, (word, ribbon) in enumerate(zip(words, ribbons, strict=True)):
        twin = twin_of(word, ribbon, near[n])
        if twin and twin.likeness > 0.7:
            explained.add(twin.found)
        examination = Examination(finder, Evidence(n, word), ribbon, twin)
        if word.legible:
            examination.as_typed()
        else:
            examination.as_unread(shortest)
        gathered.append(examination.evidence)

    covered: dict[int, float] = defaultdict(float)
    for pair in labelled:
        covered[pair.second] += max(pair.of_second, 0.6 * pair.of_first)
    unlabelled = (x for n, x in enumerate(found) if covered[n] < 0.5 and x not in explained)
    return gathered + [
        _missing(one) for one in unlabelled if one.word.legible and one.score > _WORTH_PROPOSING
    ]


def _missing(one: Found) -> Evidence:
    signs = {"score": weights.logit(one.score, 0.02), "single": len(plain(one.word.text)) < 2}
    return Evidence(None, one.word, {Fault.MISSING: signs}, {Fault.MISSING: one.word})
