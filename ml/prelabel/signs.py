"""The signs that one label has each kind of fault, and how it would be put right."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from rapidfuzz.distance import Editops, Levenshtein

from ml.prelabel import ink, reading
from ml.prelabel.ctc import FOREIGN, is_foreign, plain
from ml.prelabel.finding import Finder
from ml.prelabel.found import Found
from ml.prelabel.outlines import outline
from ml.prelabel.reader import consensus, merit
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.views import View
from textocr.differences import Fault
from textocr.word import Legibility, Word

_FITS = 0.4  # the misfit up to which a crop bears out the typed text
_TIGHT = 0.62  # the overlap with its twin from which an outline needs no second opinion
_SEARCH_EFFORT = 600


@dataclass
class Evidence:
    index: int | None  # none for a word that was found, but not labelled
    word: Word
    signs: dict[str, dict[str, float]] = field(default_factory=dict)  # by fault
    proposals: dict[str, Word] = field(default_factory=dict)


@dataclass(frozen=True)
class Twin:
    """The word that was found where a label is."""

    found: Found
    ribbon: Ribbon
    likeness: float  # of their texts, from 0 to 1
    overlap: float


def twin_of(word: Word, ribbon: Ribbon, near: Sequence[Found]) -> Twin | None:
    twins = []
    for one in near:
        other, text = Ribbon.of(one.word.points), plain(one.word.text)
        likeness = Levenshtein.normalized_similarity(plain(word.text), text) if text else 0
        twins.append(Twin(one, other, likeness, other.overlap(ribbon)))
    possible = (twin for twin in twins if twin.likeness >= 0.5 or twin.overlap > 0.3)
    return max(possible, key=lambda twin: 1.5 * twin.likeness + twin.overlap, default=None)


@dataclass
class Examination:
    """Fills in the evidence on one label, reading no more than its doubts call for."""

    finder: Finder
    evidence: Evidence
    ribbon: Ribbon
    twin: Twin | None

    @property
    def _agreed(self) -> bool:
        return self.twin is not None and self.twin.likeness == 1

    def as_unread(self, shortest: int) -> None:
        """`shortest` is the length of the shortest word that is transcribed on the photo."""
        views, twin = [reading.first_look(self.finder.reader, self.ribbon)], self.twin
        if views[0].frames.evidence > 0.5 and views[0].frames.clarity < 5:
            views.append(self._second_look())
        text, best = _best_text(views), max(views, key=lambda view: view.frames.clarity)
        count = 0 if is_foreign(text) else len(plain(text))
        if count:
            self.evidence.proposals[Fault.LEGIBILITY] = _retyped(self.evidence.word, text)
        self.evidence.signs[Fault.LEGIBILITY] = {
            "unread": not count,
            "sure": best.frames.sureness * bool(count),
            "clarity": best.frames.clarity,
            "length": math.log(min(count, 6) or 1),
            "short": count < 3,
            "shorter_than_all": count < min(shortest, 3),
            "small": max(math.log(24 / self.ribbon.height), 0),
            "found": twin.found.score if twin else 0,
            "overlap": twin.overlap if twin else 0,
        }

    def as_typed(self) -> None:
        word, ribbon, twin = self.evidence.word, self.ribbon, self.twin
        aligned = twin and math.cos(twin.ribbon.heading - ribbon.heading) > 0.7
        if twin and aligned and self._agreed and twin.overlap > _TIGHT and twin.found.score > 0.3:
            # The recogniser has read this very word already, and agrees.
            self.evidence.signs[Fault.TEXT] = _habits(word.text, twin.found.word.text)
            self.evidence.proposals[Fault.TEXT] = _retyped(word, twin.found.word.text)
            self.evidence.signs[Fault.LOOSE] = {
                "tight": 1,
                "tight_apart": 4 * max(0.8 - twin.overlap, 0),
            }
            self.evidence.proposals[Fault.LOOSE] = replace(word, points=twin.found.word.points)
            return
        views = [reading.first_look(self.finder.reader, ribbon)]
        unread = _misfit(views, word.text)
        if unread > _FITS:
            views.append(self._second_look())
        text, others = _best_text(views), []
        if unread > _FITS or abs(ribbon.heading) > 0.8 or ribbon.aspect < 0.8:
            others.append(self._direction(views[0]))
        misfit = _misfit(views + others, word.text)
        edits = Levenshtein.distance(plain(word.text), plain(text))
        if misfit > 2 and not self._agreed and (edits > 1 or not twin or twin.overlap < _TIGHT):
            self._look_around()
        self._outline(views[0], unread)
        self._text(views, text, misfit)
        if misfit > 2 and not self._agreed:
            signs = {"misfit": min(misfit, 30) / 30, "found": self.twin is not None}
            self.evidence.signs[Fault.EXTRA] = signs

    def _second_look(self) -> View:
        return self.finder.reader.look(self.ribbon.grown(0.03, 0), 1.5)

    def _look_around(self) -> None:
        """The word may lie beside its outline."""
        finder = replace(self.finder, reader=replace(self.finder.reader, effort=_SEARCH_EFFORT))
        near = finder.within(self.ribbon.grown(0.5, 0.3), trimmed=False) + (
            [self.twin.found] if self.twin else []
        )
        self.twin = twin_of(self.evidence.word, self.ribbon, near)

    def _text(self, views: Sequence[View], text: str, misfit: float) -> None:
        word, twin = self.evidence.word, self.twin
        typed, read = plain(word.text), plain(text)
        edits = Levenshtein.editops(typed, read)
        if text and text != word.text:
            self.evidence.proposals[Fault.TEXT] = _retyped(word, text)
        # A slip leaves one letter that fits very badly; blur leaves doubt about them all.
        singly = (cast(Editops, edits[n : n + 1]) for n in range(min(len(edits), 8)))
        mended = [edit.apply(typed, read) for edit in singly]
        slip = max((misfit - _misfit(views, one) for one in mended), default=0)
        self.evidence.signs[Fault.TEXT] = _habits(word.text, word.text if edits else text) | {
            **{f"misfit_to_{most}": min(misfit, most) / most for most in (2, 6)},
            "slip": min(max(slip, 0), 14) / 14,
            "agreed": self._agreed,
            "sure": max(view.frames.sureness for view in views) * bool(edits),
            "one_edit": len(edits) == 1,
            "many_edits": min(max(len(edits) - 2, 0), 3),
            "shorter": len(typed) < len(read),
            "seconded": bool(twin and edits and plain(twin.found.word.text) == read),
        }

    def _direction(self, view: View) -> View:
        """Returns the best view in another direction."""
        word, reader = self.evidence.word, self.finder.reader
        tried = (2, 1, 3) if self.ribbon.aspect < 1.2 else (2,)
        views = {turns: reading.first_look(reader, self.ribbon.turned(turns)) for turns in tried}
        turns = max(views, key=lambda n: merit(views[n]) + views[n].frames.loosely(word.text))
        other, points = views[turns], reading.turned(word.points, turns)
        self.evidence.proposals[Fault.DIRECTION] = replace(word, points=points)
        self.evidence.signs[Fault.DIRECTION] = {
            "gain": math.asinh(other.frames.loosely(word.text) - view.frames.loosely(word.text)),
            "clearer": other.frames.clarity - view.frames.clarity,
            "upright": math.cos(other.ribbon.heading) - math.cos(self.ribbon.heading),
            "quarter": turns != 2,
        }
        return other

    def _outline(self, view: View, misfit: float) -> None:
        """Against the twin and against the ink, either of which may be mistaken."""
        word, twin, picture = self.evidence.word, self.twin, self.finder.reader.picture
        signs = {"misfit": math.log1p(misfit), "misfit_to_3": min(misfit, 3)}
        tight, match = ink.tightened(picture, view)
        if match and (points := outline(tight, picture.size)):
            signs |= _mismatch("ink", self.ribbon, tight)
            self.evidence.proposals[Fault.LOOSE] = replace(word, points=points)
        if twin and twin.likeness >= 0.5:
            signs |= _mismatch("same" if self._agreed else "like", self.ribbon, twin.ribbon)
            signs["twin_score"] = twin.found.score
            signs["seconded"] = tight.overlap(twin.ribbon) * (1 - twin.overlap) if match else 0
            self.evidence.proposals[Fault.LOOSE] = replace(word, points=twin.found.word.points)
        self.evidence.signs[Fault.LOOSE] = signs


def _misfit(views: Sequence[View], text: str) -> float:
    """How much likelier the best reading of any view is than a text, as a log."""
    best = max(view.frames.loosely(view.frames.plain.text) for view in views)
    return max(best - max(view.frames.loosely(text) for view in views), 0)


def _habits(typed: str, read: str) -> dict[str, float]:
    """Marks and capitals that no project's habits explain.

    Leaving either out is a habit, and the recogniser often misses a mark at a word's end.
    """
    marks = {letter for letter in typed[1:-1] if not letter.isalnum()}
    usual = read, typed.upper(), typed.lower(), typed.title(), typed.capitalize()
    return {"stray_mark": bool(marks) and read.isalnum(), "odd_case": typed not in usual}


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
    return {kind: 1} | {f"{kind}_{name}": 4 * value for name, value in signs.items()}


def _best_text(views: Sequence[View]) -> str:
    return next(iter(consensus([view.frames for view in views])), "")


def _retyped(word: Word, text: str) -> Word:
    if is_foreign(text):
        return replace(word, text="", legibility=Legibility.NON_LATIN)
    return replace(word, text=text.replace(FOREIGN, ""), legibility=Legibility.LEGIBLE)
