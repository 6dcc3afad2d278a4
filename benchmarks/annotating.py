"""A scripted annotator, who works the real editor until it holds a photo's known words.

It sees what a person would: the suggestions, and each reading once it is shown. It never zooms.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely
from rapidfuzz.distance import Postfix, Prefix

from benchmarks.canvas import Canvas
from textocr import differences, geometry
from textocr.crops import sides
from textocr.word import Points, Word, make_word

type Corner = tuple[float, float]


def fits(given: Points, truth: Word) -> bool:
    """In outline and, if the word can be read, in direction."""
    match, *others = differences.compare([Word(given, truth.text, truth.legibility)], [truth])
    return not others and match.fault is None


def _flat(corners: Sequence[complex]) -> Points:
    return tuple(value for corner in corners for value in (corner.real, corner.imag))


def simplest_shape(word: Word) -> tuple[str, list[Corner]]:
    """The cheapest shape that fits, in either tool, and the clicks or drag that make it here."""
    left, top, right, bottom = geometry.bounds(word.points)
    if fits((left, top, right, top, right, bottom, left, bottom), word):
        return "horizontal", [(left, top), (right, bottom)]
    upper, lower = (side @ np.array([1, 1j]) for side in sides(word.points))
    way = (way := upper[-1] - upper[0] + lower[-1] - lower[0]) / (abs(way) or 1) or 1
    left, top, right, bottom = geometry.bounds(_flat([*upper / way, *lower / way]))
    turned = [
        way * complex(*at) for at in ((left, top), (right, top), (right, bottom), (left, bottom))
    ]
    if fits(_flat(turned), word):
        return "rotated", [(corner.real, corner.imag) for corner in turned[:3]]
    edges = np.diff(upper)
    bend = abs(np.angle(edges[1:] * edges[:-1].conj()).sum())
    line = shapely.LineString(sides(word.points)[0])
    along = [
        line.interpolate(share, True)
        for share in np.linspace(0, 1, max(math.ceil(bend / 0.7) + 1, 3))
    ]
    return "curved", [*((point.x, point.y) for point in along), (lower[-1].real, lower[-1].imag)]


class Annotator:
    def __init__(
        self,
        canvas: Canvas,
    ) -> None:
        self.canvas, self.page = canvas, canvas.page
        self.actions = Counter[str]()
        self.on_illegible = self._charged = 0
        self.undecided = 0  # suggestions that were neither mended nor drawn over
        self.words: list[Word] = []

    def click(self, purpose: str, *corners: Corner) -> None:
        for corner in corners:
            self.canvas.click(*corner)
        self.actions[purpose] += len(corners)

    def keys(self, purpose: str, *keys: str) -> None:
        self.canvas.keys(*keys)
        self.actions[purpose] += len(keys)

    def charge(self, truth: Word) -> None:
        """Set the actions since the last call down to this word."""
        spent, self._charged = self.actions.total() - self._charged, self.actions.total()
        self.on_illegible += 0 if truth.legible else spent

    def look(self) -> list[Word]:
        """Wait for the machine and the server. Returns the words that are new."""
        self.page.wait_for_selector("body:not([data-asking])")
        before = {word.points for word in self.words}
        self.words = [make_word(**word) for word in self.canvas.saved()]
        return [word for word in self.words if word.points not in before]

    def annotate(self, truths: Sequence[Word], suggestions: list[Word]) -> int:
        """Returns how many words are still wrong or missing."""
        matches = differences.compare(suggestions, truths)
        pairs = [
            (suggestions[given], truths[right], fault)
            for given, right, fault in matches
            if given is not None
            and right is not None
            and fits(suggestions[given].points, truths[right])
        ]
        for suggestion, truth, fault in pairs:
            if fault:
                self.click("choosing", _middle(suggestion, suggestions))
                self.transcribe(suggestion, truth)
            self.charge(truth)
        self.look()
        for truth in truths:
            if all(truth is not paired for _, paired, _ in pairs):
                self.draw(truth, suggestions)
                self.charge(truth)
        self.decide([s for s, _, fault in pairs if not fault], suggestions)
        for _ in range(2):
            self.mend(truths)
        return sum(match.fault is not None for match in differences.compare(self.words, truths))

    def decide(self, right: list[Word], suggestions: list[Word]) -> None:
        """Take the right ones singly, or drop the wrong ones and take the rest, if that is less."""
        overlaps = geometry.overlaps(
            [s.points for s in suggestions], [w.points for w in self.words]
        )
        gone = {o.first for o in overlaps if max(o.of_first, o.of_second) > 0.5}
        left = [suggestion for n, suggestion in enumerate(suggestions) if n not in gone]
        right, wrong = [s for s in left if s in right], [s for s in left if s not in right]
        self.undecided = len(left)
        if 2 * len(wrong) + 1 < len(right) + bool(wrong):
            for suggestion in wrong:
                self.click("deciding", _middle(suggestion, left + self.words))
                self.keys("deciding", "Control+Delete")
            self.page.locator("[data-command=accept-all]").dispatch_event("click")
            self.actions["deciding"] += 1
        else:
            self.click("deciding", *(_middle(s, left + self.words) for s in right))
            self.actions["deciding"] += bool(wrong)  # to confirm, on submitting, that they go
        self.look()

    def mend(self, truths: Sequence[Word]) -> None:
        words = self.words
        faults = [match for match in differences.compare(words, truths) if match.fault]
        for given in {match.given for match in faults if match.given is not None}:
            self.click("mending", _middle(words[given], words))
            self.keys("mending", "Control+Delete")
        if faults:
            self.look()
        for right in {match.right for match in faults if match.right is not None}:
            self.draw_freely(truths[right])

    def draw(self, truth: Word, suggestions: list[Word]) -> None:
        shape, corners = simplest_shape(truth)
        others = geometry.shapes([word.points for word in self.words + suggestions])
        if shape == "horizontal":
            self.canvas.drag(*corners[0], *corners[1])
            self.actions["drawing"] += 1
        else:
            middle = _middle(truth, [])
            if truth.legible and not shapely.intersects_xy(others, *middle).any():
                self.click("drawing", middle)
                if self.keep(truth):
                    return
            if shapely.intersects_xy(others[: len(self.words)], *corners[0]).any():
                self.draw_freely(truth)
                return
            self.click("drawing", *corners)
        if not self.keep(truth):
            self.draw_freely(truth)

    def draw_freely(self, truth: Word) -> None:
        first, *others = zip(truth.points[::2], truth.points[1::2], strict=True)
        self.page.keyboard.down("Control")
        self.click("drawing", first)
        self.page.keyboard.up("Control")
        self.click("drawing", *others)
        self.keys("drawing", "Enter")
        self.keep(truth)

    def keep(self, truth: Word) -> bool:
        """Finish the word just made if its outline will do, and otherwise take it back."""
        made = self.look()
        good = bool(made) and fits(made[0].points, truth)
        if good:
            self.transcribe(made[0], truth)
        if self.page.locator("body.drawing").count():
            self.keys("drawing", "Enter" if good else "Escape")
        if made and not good:
            self.keys("drawing", "Control+z")
            self.look()
        return good

    def transcribe(self, shown: Word, truth: Word) -> None:
        """The text is selected, so typing replaces it."""
        if not truth.legible:
            if shown.legible or shown.legibility == "untranscribed":
                self.keys("marking", "F2")
            return
        ours, wanted = shown.text, truth.text
        start, end = Prefix.similarity(ours, wanted), Postfix.similarity(ours, wanted)
        ways = [
            ([], wanted),
            (["End", *["Backspace"] * (len(ours) - start)], wanted[start:]),
            (["Home", *["Delete"] * (len(ours) - end)], wanted[: len(wanted) - end]),
        ]
        readings = self.page.locator("#readings button").all_text_contents()
        if wanted in readings:
            ways.append((["ArrowDown"] * (readings.index(wanted) + 1), ""))
        if ours != wanted:
            keys, typed = min(ways, key=lambda way: len(way[0]) + len(way[1]))
            self.keys("typing", *keys)
            self.page.keyboard.type(typed)
            self.actions["typing"] += len(typed)


def _middle(word: Word, among: Sequence[Word]) -> Corner:
    """As deep within the word as can be, and if possible in none of the others."""
    own = geometry.shapes([word.points])[0]
    free = own.difference(
        shapely.union_all(geometry.shapes([w.points for w in among if w != word]))
    )
    x, y = shapely.maximum_inscribed_circle(free if free.area > own.area / 4 else own).coords[0]
    return x, y
