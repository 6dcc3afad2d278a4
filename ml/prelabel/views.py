"""One look at a ribbon through the recogniser, and the words that it shows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.prelabel import weights
from ml.prelabel.ctc import FOREIGN, Frames, Letter, plain
from ml.prelabel.ribbon import Pixels, Ribbon

_BETWEEN_WORDS = " ·|"


@dataclass(frozen=True)
class View:
    ribbon: Ribbon
    strip: Pixels
    frames: Frames

    @cached_property
    def letters(self) -> list[Letter]:
        return [letter for letter in self.frames.letters if letter.text not in _BETWEEN_WORDS]

    @cached_property
    def anchors(self) -> NDArray[np.float64]:
        """How far along the ribbon each letter or digit is."""
        return np.array([x.centre / len(self.frames) for x in self.letters if plain(x.text)])

    @property
    def convincing(self) -> bool:
        """Whether it shows two or more Latin letters, most of them surely."""
        return self.frames.evidence >= max(1.5, 0.6 * len(self.anchors))

    @cached_property
    def gaps(self) -> list[weights.Features]:
        """Signs of a space between each two letters.

        The recogniser drops many spaces, so the room that a gap takes counts too.
        """
        if len(self.letters) < 2:
            return []
        breaks = np.sum([self.frames.chance_of(mark) for mark in _BETWEEN_WORDS], axis=0)
        centres = np.array([letter.centre for letter in self.letters])
        steps = np.diff(centres)
        blanks = _blanks(self.strip, centres / len(self.frames)) * self.ribbon.aspect
        usual_step, usual_blank = np.median(steps), np.median(blanks)
        return [
            {
                "space": weights.logit(breaks[before.last : after.first + 1].sum()),
                "step": np.log(step / usual_step).clip(-0.3, 1),
                "blank": np.clip(np.log((blank + 0.1) / (usual_blank + 0.1)), 0, 1.5),
                "capital": before.text.islower() and after.text.isupper(),
                "after_mark": before.text in ",:;!?",
                "before_mark": not after.text.isalnum() and after.text not in "&($",
            }
            for (before, after), step, blank in zip(
                pairwise(self.letters), steps, blanks, strict=True
            )
        ]

    @cached_property
    def spaces(self) -> list[float]:
        """The chance that a word ends in each gap. One does where the script changes."""
        return [
            1 if (one.text == FOREIGN) != (other.text == FOREIGN) else weights.chance("space", gap)
            for (one, other), gap in zip(pairwise(self.letters), self.gaps, strict=True)
        ]

    def __getitem__(self, span: slice) -> "View":
        """By frames."""
        start, stop = span.start / len(self.frames), span.stop / len(self.frames)
        left, right = (round(share * self.strip.shape[1]) for share in (start, stop))
        return View(self.ribbon.part(start, stop), self.strip[:, left:right], self.frames[span])


@dataclass(frozen=True)
class Piece:
    view: View
    parted: float  # the chance of the fainter of the spaces at its ends
    joined: float  # the chance of the clearest space within it


def words_in(line: View, space: float = 0.5) -> list[Piece]:
    """Parted where a space has this chance. Each ends half a letter beyond its outer letters."""
    letters, count = line.letters, len(line.frames)
    if not letters:
        return []
    per_height = count / line.ribbon.aspect
    spaces = [1, *line.spaces, 1]
    limits = [0, *((one.centre + other.centre) / 2 for one, other in pairwise(letters)), count]
    pieces = []
    for start, stop in pairwise(n for n, chance in enumerate(spaces) if chance > space):
        first, last = letters[start], letters[stop - 1]
        pitch = (last.centre - first.centre + 0.3 * per_height) / (stop - start - 0.5)
        half = 0.5 * min(pitch, per_height) + 0.1 * per_height
        left = min(round(max(first.centre - half, limits[start])), first.first)
        right = max(round(min(last.centre + half, limits[stop])), last.last + 1)
        if len((view := line[left:right]).anchors):
            joined = max(spaces[start + 1 : stop], default=0)
            pieces.append(Piece(view, min(spaces[start], spaces[stop]), joined))
    return pieces


def _blanks(strip: Pixels, places: NDArray[np.float64]) -> NDArray[np.float64]:
    """The widest run of columns with no ink between each two places, as shares of the strip."""
    grey = cv2.cvtColor(np.ascontiguousarray(strip), cv2.COLOR_RGB2GRAY)
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    rows, columns = light.shape
    middle = light[rows // 4 : -rows // 4]
    ink = middle if light.mean() + light[[0, -1]].mean() < 1 else 1 - middle
    column = np.arange(columns)
    run = column - np.maximum.accumulate(np.where(ink.mean(axis=0) > 0.05, column, 0))
    return np.maximum.reduceat(run, (places * columns).astype(int))[:-1] / columns
