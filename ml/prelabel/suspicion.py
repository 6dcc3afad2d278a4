"""How likely each label of a photo is to be wrong, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image

from ml.prelabel import weights
from ml.prelabel.ctc import plain
from ml.prelabel.engine import Engine
from ml.prelabel.evidence import gather
from ml.prelabel.found import Found
from ml.prelabel.signs import Evidence
from textocr import differences, geometry, rules
from textocr.differences import Fault, Suspicion
from textocr.rules import Breach
from textocr.word import Legibility, Points, Word

# The weights were fitted on planted faults, with the labels' own faults counted as right.
_UNCOUNTED = 6
_UNSEEN = 2  # more for a missing word: an auditor can spot the other faults in the grid
_NOTHING = 0.05  # the score below which no reason is given
_BREACH, _INSIDE = 0.95, 0.2
_CONFIDENT = 0.8  # the score from which a spotter's word may contradict a label
# How far such a word is believed. People differ most over where words end.
_TRUST = {Fault.SPLIT: 0.2, Fault.MERGE: 0.2, Fault.LOOSE: 0.4, Fault.LEGIBILITY: 0.4}
_USUAL_TRUST = 0.6
_BREACHES = {
    Breach.UNSOUND: Fault.LOOSE,
    Breach.UNTRANSCRIBED: Fault.TEXT,
    Breach.SPACE: Fault.SPLIT,
    Breach.NON_LATIN: Fault.LEGIBILITY,
    Breach.DOUBLED: Fault.EXTRA,
}
# With a proposal's text, and without a proposal.
_DETAILS: dict[str, tuple[str, str]] = {
    Fault.MISSING: ("Nobody labelled “{}”.", ""),
    Fault.EXTRA: ("", "No text can be read here."),
    Fault.LOOSE: ("The outline does not fit the word.", "The word cannot be read in this outline."),
    Fault.DIRECTION: ("Reads better from another corner.", ""),
    Fault.TEXT: ("Reads as “{}”.", "Does not read as typed."),
    Fault.LEGIBILITY: ("Can be read, as “{}”.", "Looks like another script."),
    Fault.SPLIT: ("", "Looks like several words."),
    Fault.MERGE: ("", "Looks like part of a longer word."),
}


def suspicions(
    engine: Engine, picture: Image.Image | None, words: Sequence[Word], found: Sequence[Found]
) -> list[Suspicion]:
    """One for each word, in order, and then one for each word that nobody labelled.

    `found` is what `engine.detect` gave. Without a picture, only rules and overlaps count.
    """
    if picture is None:
        judged = [_suspicion(n, word, "none", 0) for n, word in enumerate(words)]
        others = []
    else:
        judged = [_judged(one) for one in gather(engine.finder(picture), words, found)]
        others = [x for x in disagreements(words, found) if x.reason in (Fault.SPLIT, Fault.MERGE)]
    for other in (*others, *_inside_others(words), *_breaches(words)):
        index = other.index
        assert index is not None
        known = judged[index]
        if not other.proposal and words[index].legibility == Legibility.UNTRANSCRIBED:
            other = replace(other, proposal=known.proposal)
        if other.score > known.score or other.score == _BREACH:
            judged[index] = replace(other, score=max(other.score, known.score))
    return judged


def disagreements(words: Sequence[Word], found: Sequence[Found]) -> list[Suspicion]:
    """Where any spotter confidently contradicts the labels; at most one for each word."""
    sure = [one for one in found if one.word.legible and one.score >= _CONFIDENT]
    theirs = [one.word for one in sure]
    pairs = geometry.overlaps([word.points for word in words], [word.points for word in theirs])
    covering = {x.second: x.first for x in pairs if max(x.of_first, x.of_second) > 0.5}
    result: dict[int | Points, Suspicion] = {}
    for index, other, fault in differences.compare(words, theirs, tight=0.45):
        if other is None or fault is None:
            continue
        right = theirs[other]
        if index is None and other in covering:
            if plain(words[covering[other]].text) != plain(right.text):
                continue
            index, fault = covering[other], Fault.LOOSE  # too loose to have been paired
        score = sure[other].score * _TRUST.get(fault, _USUAL_TRUST)
        if index is None:
            result[right.points] = _suspicion(None, right, fault, score, right)
        elif _contradicts(right, words[index], fault):
            proposal = {
                Fault.TEXT: replace(words[index], text=right.text),
                Fault.LEGIBILITY: replace(right, points=words[index].points),
                Fault.LOOSE: replace(words[index], points=right.points),
                Fault.DIRECTION: replace(words[index], points=right.points),
            }.get(fault)
            result[index] = _suspicion(index, words[index], fault, score, proposal)
    return list(result.values())


def _contradicts(found: Word, label: Word, fault: Fault) -> bool:
    """Case, accents and punctuation are left to a project's habits."""
    if fault == Fault.TEXT:
        return plain(found.text) != plain(label.text)
    return label.legible or fault == Fault.LEGIBILITY


def _judged(evidence: Evidence) -> Suspicion:
    factor = _UNCOUNTED * (_UNSEEN if evidence.index is None else 1)
    odds = {fault: factor * weights.odds(fault, signs) for fault, signs in evidence.signs.items()}
    fault, score = max(odds, key=odds.__getitem__), 1 - 1 / (1 + sum(odds.values()))
    proposal = evidence.proposals.get(fault)
    if proposal and not proposal.legible:
        fault = Fault.LEGIBILITY
    wanting = evidence.index is None or evidence.word.legibility == Legibility.UNTRANSCRIBED
    if score < _NOTHING and not wanting:
        fault, proposal = "none", None
    return _suspicion(evidence.index, evidence.word, fault, score, proposal)


def _suspicion(
    index: int | None, word: Word, fault: str, score: float, proposal: Word | None = None
) -> Suspicion:
    proposing, otherwise = _DETAILS.get(fault, ("", "Nothing looks wrong."))
    detail = proposing.format(proposal.text) if proposal and proposal.text else otherwise
    return Suspicion(index, word.points, word.text, str(fault), detail, proposal, round(score, 4))


def _breaches(words: Sequence[Word]) -> Iterator[Suspicion]:
    for n, (word, broken) in enumerate(zip(words, rules.breaches(words), strict=True)):
        if broken:
            foreign = replace(word, text="", legibility=Legibility.NON_LATIN)
            proposal = foreign if broken[0] == Breach.NON_LATIN else None
            suspicion = _suspicion(n, word, _BREACHES[broken[0]], _BREACH, proposal)
            yield replace(suspicion, detail=rules.ADVICE[broken[0]])
        elif word.legible and geometry.is_counter_clockwise(word.points):
            proposal = replace(word, points=geometry.clockwise(word.points, word.text))
            suspicion = _suspicion(n, word, Fault.DIRECTION, _BREACH, proposal)
            yield replace(suspicion, detail="The outline runs counter-clockwise.")


def _inside_others(words: Sequence[Word]) -> Iterator[Suspicion]:
    outlines = [word.points for word in words]
    for pair in geometry.overlaps(outlines, outlines):
        word, other = words[pair.first], words[pair.second]
        if pair.first != pair.second and pair.of_first > 0.8 and word.legible and other.legible:
            repeats = plain(word.text) in plain(other.text)
            suspicion = _suspicion(pair.first, word, Fault.EXTRA, _INSIDE * (2 if repeats else 1))
            yield replace(suspicion, detail=f"Lies inside the outline of “{other.text}”.")
