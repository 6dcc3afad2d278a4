"""The signs that a label has each kind of fault, and how it would be put right."""

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rapidfuzz.distance import Levenshtein

from ml.prelabel import ink, reading, weights
from ml.prelabel.ctc import FOREIGN, Frames, is_foreign, plain
from ml.prelabel.finding import Finder
from ml.prelabel.found import Found
from ml.prelabel.outlines import outline
from ml.prelabel.reader import consensus, merit
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.views import View
from textocr import geometry, limits
from textocr.differences import Fault
from textocr.word import Legibility, Word

_FITS = 0.7  # the misfit up to which a crop bears out the typed text
_SEARCH_EFFORT = 600
_WORTH_PROPOSING = 0.12  # the score of a word that nobody labelled


@dataclass
class Evidence:
    index: int | None  # none for a word that was found, but not labelled
    word: Word
    signs: dict[str, weights.Features] = field(default_factory=dict)  # by fault
    proposals: dict[str, Word] = field(default_factory=dict)


@dataclass(frozen=True)
class _Twin:
    """The word that was found where a label is."""

    found: Found
    ribbon: Ribbon
    likeness: float  # of their texts, from 0 to 1
    overlap: float


def gather(finder: Finder, words: Sequence[Word], found: Sequence[Found]) -> list[Evidence]:
    """For each word in order, and then for what was found besides."""
    ribbons = [Ribbon.of(word.points) for word in words]
    outlines = [one.word.points for one in found]
    labelled = geometry.overlaps([word.points for word in words], outlines)
    owners = {
        x.second: x.first for x in sorted(labelled, key=lambda x: x.of_union) if x.of_union > 0.6
    }
    near = defaultdict(list)
    for pair in geometry.overlaps([ribbon.grown(1, 0.6).points for ribbon in ribbons], outlines):
        if owners.get(pair.second, pair.first) == pair.first:
            near[pair.first].append(found[pair.second])

    gathered, explained = [], set()
    for n, (word, ribbon) in enumerate(zip(words, ribbons, strict=True)):
        twin, evidence = _twin(word, ribbon, near[n]), Evidence(n, word)
        if twin and twin.likeness > 0.7:
            explained.add(twin.found)
        if word.legible:
            _examine_text(finder, evidence, ribbon, twin)
        else:
            _examine_unread(finder, evidence, ribbon, twin)
        gathered.append(evidence)

    covered: dict[int, float] = defaultdict(float)
    for pair in labelled:
        covered[pair.second] += max(pair.of_second, 0.6 * pair.of_first)
    return gathered + [
        Evidence(
            None, one.word, {Fault.MISSING: _unlabelled(one, covered[n])}, {Fault.MISSING: one.word}
        )
        for n, one in enumerate(found)
        if one.word.legible
        and one.score > _WORTH_PROPOSING
        and covered[n] < 0.5
        and one not in explained
    ]


def _unlabelled(one: Found, covered: float) -> weights.Features:
    count = len(plain(one.word.text))
    return {
        "score": weights.logit(one.score, 0.02),
        "covered": covered,
        "short": count < 3,
        "single": count < 2,
    }


def _twin(word: Word, ribbon: Ribbon, near: Sequence[Found]) -> _Twin | None:
    twins = []
    for one in near:
        other, text = Ribbon.of(one.word.points), plain(one.word.text)
        likeness = Levenshtein.normalized_similarity(plain(word.text), text) if text else 0
        twins.append(_Twin(one, other, likeness, other.overlap(ribbon)))
    possible = (twin for twin in twins if twin.likeness >= 0.5 or twin.overlap > 0.3)
    return max(possible, key=lambda twin: 1.5 * twin.likeness + twin.overlap, default=None)


def _misfit(frames: Frames, text: str) -> float:
    """How much likelier the best reading is than a text, as a log. Case and marks do not count."""
    frames, text = (frames.plain, plain(text)) if plain(text) else (frames.unspaced, text)
    return max(frames.log_likelihood(frames.text) - frames.log_likelihood(text), 0)


def _examine_unread(finder: Finder, evidence: Evidence, ribbon: Ribbon, twin: _Twin | None) -> None:
    view = reading.first_look(finder.reader, ribbon)
    text = _best_text([view])
    if not plain(text) or is_foreign(text):
        evidence.signs[Fault.LEGIBILITY] = {"unread": 1}
        return
    count, sure = len(plain(text)), view.frames.sureness
    evidence.proposals[Fault.LEGIBILITY] = _retyped(evidence.word, text)
    evidence.signs[Fault.LEGIBILITY] = {
        "sure": sure,
        "clarity": view.frames.clarity,
        "length": math.log(min(count, 6)),
        "short": count < 3,
        "small": max(math.log(24 / ribbon.height), 0),
        "found": twin.found.score if twin else 0,
        "overlap": twin.overlap if twin else 0,
    }


def _examine_text(finder: Finder, evidence: Evidence, ribbon: Ribbon, twin: _Twin | None) -> None:
    word, reader = evidence.word, finder.reader
    agreed = twin is not None and twin.likeness == 1
    aligned = twin is not None and math.cos(twin.ribbon.heading - ribbon.heading) > 0.7
    if twin and agreed and aligned and twin.overlap > 0.5 and twin.found.score > 0.3:
        # The recogniser has read this very word already, and agrees.
        evidence.signs[Fault.TEXT] = _habits(word.text, twin.found.word.text) | {"agreed": 1}
        _examine_outline(evidence, ribbon, twin)
        return

    views = [reading.first_look(reader, ribbon)]
    first = misfit = _misfit(views[0].frames, word.text)
    if misfit > _FITS or abs(ribbon.heading) > 0.8 or ribbon.aspect < 0.8:
        misfit = min(misfit, _examine_direction(finder, evidence, ribbon, views[0]))
    if misfit > _FITS:
        views.append(reader.look(ribbon.grown(0.03, 0), 1.5))
        misfit = min(misfit, _misfit(views[-1].frames, word.text))
    text, sure = _best_text(views), max(view.frames.sureness for view in views)
    edits = Levenshtein.distance(plain(word.text), plain(text))
    if misfit > 2 and not agreed and (edits > 1 or not twin or twin.overlap < 0.6):
        # The word may lie beside its outline.
        around = replace(finder, reader=replace(reader, effort=_SEARCH_EFFORT))
        known = [twin.found] if twin else []
        twin = _twin(word, ribbon, known + around.within(ribbon.grown(0.5, 0.3)))
        agreed = twin is not None and twin.likeness == 1
    _examine_outline(evidence, ribbon, twin, first)
    if not twin or not agreed:
        _examine_ink(finder, evidence, ribbon, views[0])

    if text != word.text and text:
        evidence.proposals[Fault.TEXT] = _retyped(word, text)
    evidence.signs[Fault.TEXT] = _habits(word.text, text if misfit < _FITS else word.text) | {
        **{f"misfit_to_{most}": min(misfit, most) / most for most in (2, 6, 14)},
        "agreed": agreed,
        "sure": sure * (edits > 0),
        "one_edit": edits == 1,
        "many_edits": min(max(edits - 2, 0), 3),
        "shorter": len(plain(word.text)) < len(plain(text)),
        "seconded": bool(twin and edits and plain(twin.found.word.text) == plain(text)),
    }
    if misfit > 2 and not agreed:
        empty = not plain(text)
        evidence.signs[Fault.EXTRA] = {
            "empty": empty,
            "misfit": min(misfit, 30) / 30,
            "found": bool(twin),
        }


def _habits(typed: str, read: str) -> dict[str, float]:
    """Marks and capitals that no project's habits explain. Leaving either out is a habit."""
    marks = {letter for letter in typed if not letter.isalnum()}
    usual = read, typed.upper(), typed.lower(), typed.title()
    return {"stray_mark": bool(marks - set(read)), "odd_case": typed not in usual}


def _examine_direction(finder: Finder, evidence: Evidence, ribbon: Ribbon, view: View) -> float:
    """Returns the typed text's misfit in the best other direction."""
    word = evidence.word
    tried = (2, 1, 3) if ribbon.aspect < 1.2 else (2,)
    views = {turns: reading.first_look(finder.reader, ribbon.turned(turns)) for turns in tried}
    misfits = {turns: _misfit(one.frames, word.text) for turns, one in views.items()}
    turns = max(views, key=lambda n: merit(views[n]) - misfits[n])
    gain, other = _misfit(view.frames, word.text) - misfits[turns], views[turns]
    evidence.proposals[Fault.DIRECTION] = replace(word, points=reading.turned(word.points, turns))
    evidence.signs[Fault.DIRECTION] = {
        "gain": math.asinh(gain),
        "clearer": other.frames.clarity - view.frames.clarity,
        "upright": math.cos(other.ribbon.heading) - math.cos(ribbon.heading),
        "quarter": turns != 2,
    }
    return misfits[turns]


def _examine_outline(
    evidence: Evidence, ribbon: Ribbon, twin: _Twin | None, misfit: float = 0
) -> None:
    signs = {"misfit": math.log1p(misfit), "misfit_to_3": min(misfit, 3)}
    if twin and twin.likeness >= 0.5:
        kind = "same" if twin.likeness == 1 else "like"
        signs |= {kind: 1} | _mismatch(kind, ribbon, twin.ribbon)
        evidence.proposals[Fault.LOOSE] = replace(evidence.word, points=twin.found.word.points)
    evidence.signs[Fault.LOOSE] = signs


def _examine_ink(finder: Finder, evidence: Evidence, ribbon: Ribbon, view: View) -> None:
    tight, match = ink.tightened(finder.reader.picture, view)
    if match and (points := outline(tight, finder.reader.picture.size)):
        signs = {"ink": 1, **_mismatch("ink", ribbon, tight)}
        evidence.signs[Fault.LOOSE] = {**evidence.signs[Fault.LOOSE], **signs}
        evidence.proposals.setdefault(Fault.LOOSE, replace(evidence.word, points=points))


def _mismatch(kind: str, drawn: Ribbon, tight: Ribbon) -> dict[str, float]:
    shift = (drawn.spine.mean() - tight.spine.mean()) / cmath.rect(1, tight.heading)
    spare = math.log((drawn.shape.area + 1) / (tight.shape.area + 1))
    signs = {
        "apart": min(max(0.75 - drawn.overlap(tight), 0), 0.4),
        "spare": min(max(spare - 0.15, 0), 1),
        "cut": min(1 - tight.share_in(drawn), 0.6),
        "along": min(abs(shift.real) / tight.length, 0.4),
        "across": min(abs(shift.imag) / tight.height, 0.6),
    }
    return {f"{kind}_{name}": 4 * value for name, value in signs.items()}


def _best_text(views: Sequence[View]) -> str:
    texts = consensus([view.frames for view in views])
    return texts[0][0][: limits.MAX_WORD_CHARACTERS] if texts else ""


def _retyped(word: Word, text: str) -> Word:
    if is_foreign(text):
        return replace(word, text="", legibility=Legibility.NON_LATIN)
    return replace(word, text=text.replace(FOREIGN, ""), legibility=Legibility.LEGIBLE)
