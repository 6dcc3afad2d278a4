"""Read ribbons of one picture: which way round they go, and what they say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ml.prelabel.ctc import FOREIGN, Frames, plain
from ml.prelabel.networks import Recogniser
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.views import View

_CLEARLY = 1.5  # letters of evidence by which a turned reading must win


@dataclass
class Reader:
    recogniser: Recogniser
    picture: Image.Image
    columns: int = 0  # read so far, which is what reading costs

    def look(self, ribbon: Ribbon, stretch: float = 1) -> View:
        # Narrow letters would have too few slices each.
        stretch *= float(np.clip(2.2 / ribbon.aspect, 1, 1.4))
        strip = ribbon.cut(self.picture, self.recogniser.height, stretch)
        self.columns += strip.shape[1]
        return View(ribbon, self.recogniser(strip))

    def directed(self, view: View) -> tuple[int, View]:
        """The quarter turns that read best, and that view. Upright is the likeliest by far."""
        ribbon, frames = view.ribbon, view.frames
        if frames.sureness > 0.95 and frames.evidence > 3 and abs(ribbon.heading) < 1:
            return 0, view
        tried = (2, 1, 3) if ribbon.aspect < 1.2 else (2,)
        views = {0: view} | {turns: self.look(ribbon.turned(turns)) for turns in tried}
        turns = max(views, key=lambda n: merit(views[n]) - 0.3 * bool(n))
        return turns, views[turns]


def merit(view: View) -> float:
    """Evidence of reading the right way round."""
    upright = min(math.cos(view.ribbon.heading) + 0.3, 0.6)
    return view.frames.evidence + view.frames.foreign_evidence + _CLEARLY * upright


def consensus(views: Sequence[Frames]) -> list[tuple[str, float]]:
    """Texts of one word, best first, each with its mean log-likelihood over the views."""
    unspaced = [frames.unspaced for frames in views]
    texts = dict.fromkeys(text for frames in unspaced for text in frames.likeliest[:5] if text)
    rated = [
        (text, float(np.mean([frames.log_likelihood(text) for frames in unspaced])))
        for text in texts
    ]
    return sorted(rated, key=lambda one: -one[1])


def is_foreign(text: str) -> bool:
    return 2 * text.count(FOREIGN) >= max(len(plain(text)), 1)
