"""Read ribbons of one picture: which way round they go, and what they say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ml.prelabel.ctc import Frames
from ml.prelabel.networks import Recogniser
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.views import View
from textocr import limits


@dataclass
class Reader:
    recogniser: Recogniser
    picture: Image.Image
    effort: float = math.inf  # columns left to read, which is what reading costs

    @property
    def spent(self) -> bool:
        return self.effort <= 0

    def look(self, ribbon: Ribbon, stretch: float = 1) -> View:
        # Narrow letters would have too few slices each.
        stretch *= float(np.clip(2.2 / ribbon.aspect, 1, 1.4))
        strip = ribbon.cut(self.picture, self.recogniser.height, stretch)
        self.effort -= strip.shape[1]
        return View(ribbon, strip, self.recogniser(strip))

    def directed(self, view: View, margin: float = 0.3) -> tuple[int, View]:
        """The quarter turns that read better by a margin of merit, and that view."""
        ribbon, frames = view.ribbon, view.frames
        if abs(ribbon.heading) < 0.8 and frames.clarity > 4.5 and len(view.anchors) > 2:
            return 0, view
        tried = (2, 1, 3) if ribbon.aspect < 1.2 else (2,)
        views = {0: view} | {turns: self.look(ribbon.turned(turns)) for turns in tried}
        turns = max(views, key=lambda n: merit(views[n]) - margin * bool(n))
        return turns, views[turns]

    def is_stacked(self, word: View) -> bool:
        """Whether a word that reads downwards has upright letters, one under another."""
        count = len(word.anchors)
        if abs(word.ribbon.heading - math.pi / 2) > 0.5 or count < 2:
            return False
        size = self.recogniser.height
        squares = np.hsplit(cv2.resize(word.strip, (count * size, size)), count)
        upright = self.recogniser(np.hstack([np.rot90(square, -1) for square in squares]))
        return math.exp(upright.plain.log_likelihood(word.frames.plain.text) / count) > 0.5


def merit(view: View) -> float:
    """Evidence, in letters, of reading the right way round.

    The recogniser reads many words upside down too, though less clearly. Upright text is by far the
    commonest, which settles it for words such as "NO".
    """
    frames, upright = view.frames, min(math.cos(view.ribbon.heading) + 0.3, 0.6)
    clarity = 0.2 * frames.clarity * min(len(view.anchors), 4)
    return frames.evidence + frames.foreign_evidence + clarity + 1.5 * upright


def consensus(views: Sequence[Frames]) -> list[str]:
    """Texts of one word, by their mean chance over the views; best first."""
    unspaced = [frames.unspaced for frames in views]
    texts = dict.fromkeys(text for frames in unspaced for text in frames.likeliest[:5])
    return sorted(
        (text for text in texts if 0 < len(text) <= limits.MAX_WORD_CHARACTERS),
        key=lambda text: -sum(math.exp(frames.log_likelihood(text)) for frames in unspaced),
    )


def sureness(views: Sequence[Frames], text: str) -> float:
    """The mean chance of a text's letters and digits."""
    return min(sum(math.exp(frames.loosely(text)) for frames in views) / len(views), 1)
