"""From lines to candidate words: each line is read, fitted to its ink, parted and read again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import shapely

from ml.prelabel import ink
from ml.prelabel.ctc import Frames, is_foreign
from ml.prelabel.lines import Line
from ml.prelabel.reader import Reader
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.views import Piece, View, words_in

_FAINT_SPACE = 0.12  # from this chance of a space, a word is offered both whole and parted
_SURE = 0.8


@dataclass(frozen=True)
class Candidate:
    ribbon: Ribbon
    views: list[Frames]
    heat: float  # of its line on the detector's map; 0 if the detector did not find it
    match: float  # of its ink; 0 if that did not shape it
    parted: float  # as of a `Piece`
    joined: float
    stacked: bool


@dataclass
class Search:
    """Gathers candidates. Once the reader has spent its effort, nothing is read twice."""

    reader: Reader
    wanted: Callable[[Ribbon], bool] = lambda _: True  # of words
    candidates: list[Candidate] = field(default_factory=list)
    lines: list[View] = field(default_factory=list)
    _tried: list[Ribbon] = field(default_factory=list)
    _settled: list[shapely.Geometry] = field(default_factory=list)  # lines that were read surely

    def read_all(self, lines: Iterable[Line]) -> None:
        views = [(self._first_look(line), line.heat) for line in lines]
        for view, heat in sorted(views, key=lambda one: -one[0].ribbon.height):
            self._read(view, heat)

    def read_new(self, lines: Iterable[Line], most_misses: int) -> None:
        """Those that add something, until too many of them have shown no text."""
        for line in lines:
            if self.reader.spent or not most_misses:
                return
            if self._is_new(line.ribbon):
                view = self._first_look(line)
                if view.frames.evidence > 0.5 or (line.heat > 0.6 and view.frames.text):
                    self._read(view, line.heat)
                else:
                    most_misses -= 1

    def _is_new(self, ribbon: Ribbon) -> bool:
        """Whether it goes beyond the lines that were read surely, and is unlike any tried."""
        spine = ribbon.spine[1:-1]
        settled = shapely.STRtree(self._settled)
        inside, _ = settled.query(shapely.points(spine.real, spine.imag), "intersects")
        if len(set(inside)) >= 0.9 * len(spine):
            return False
        return all(ribbon.overlap(other) < 0.75 for other in self._tried)

    def _first_look(self, line: Line) -> View:
        self._tried.append(line.ribbon)
        view = self.reader.look(line.ribbon)
        if view.frames.foreign_evidence > 0.8:
            return view
        promising = view.frames.evidence > 0 or (line.heat > 0.6 and view.frames.text)
        if abs(line.ribbon.heading) > 0.8 or (promising and not self.reader.spent):
            return self.reader.directed(view)[1]
        return view

    def _read(self, first: View, heat: float) -> None:
        # Text in another script is never transcribed, so is not worth a second look.
        foreign = is_foreign(first.frames.text) and first.frames.sureness > _SURE
        best = first if foreign else self._continued(self._followed(first))
        self.lines.append(best)
        if best.frames.sureness > _SURE and len(best.anchors) > 1:
            self._settled.append(best.ribbon.shape)
        differs = first.frames.plain.text != best.frames.plain.text and first.frames.sureness > 0.3
        for line in (best, first) if differs else (best,):
            for piece in words_in(line):
                self._add(piece, heat, may_part=True)

    def _followed(self, view: View) -> View:
        """The line, fitted to its ink for as long as that reads no worse."""
        for reach in (0.3, 0.8):
            found = None if self.reader.spent else ink.follow(self.reader.picture, view, reach)
            if not found:
                break
            ribbon = found.ribbon.grown(0.35, 0.14)
            if ribbon.overlap(view.ribbon) > (0.65 if view.frames.sureness > 0.9 else 0.8):
                break
            closer = self.reader.look(ribbon)
            if closer.frames.evidence < view.frames.evidence - 1:
                break
            view = closer
        return view

    def _continued(self, view: View) -> View:
        """A line that curves often goes on beyond the part that was found."""
        for _ in range(3):
            if self.reader.spent or abs(view.ribbon.bend) < 0.3 or not view.convincing:
                break
            longer = self.reader.look(view.ribbon.continued(2.5))
            if len(longer.anchors) <= len(view.anchors):
                break
            longer = self._followed(longer)
            if longer.frames.evidence < view.frames.evidence + 0.5:
                break
            view = longer
        return view

    def _add(self, piece: Piece, heat: float, *, may_part: bool) -> None:
        word, picture = piece.view, self.reader.picture
        if not self.wanted(word.ribbon):
            return
        ribbon, match = ink.tightened(picture, word)
        views, joined = [word.frames], piece.joined
        sure = word.frames.sureness > 0.98 and len(word.anchors) < 6
        if not (self.reader.spent or sure or is_foreign(word.frames.text)):
            word = self.reader.look(ribbon.grown(0.1, 0.02), 1.15)
            views.append(word.frames)
            joined = (joined + max(word.spaces, default=0)) / 2
        stacked = self.reader.is_stacked(word)
        self.candidates.append(Candidate(ribbon, views, heat, match, piece.parted, joined, stacked))
        if may_part and not self.reader.spent:
            spaced = max(word, piece.view, key=lambda view: max(view.spaces, default=0))
            parts = words_in(spaced, max(_FAINT_SPACE, max(spaced.spaces, default=0) / 3))
            for part in parts if len(parts) > 1 else ():
                self._add(part, heat, may_part=False)
