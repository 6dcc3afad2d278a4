"""The pre-labeller: find, read and outline words, offline."""

import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from ml.prelabel import reading
from ml.prelabel.finding import Finder
from ml.prelabel.found import Found, Reading
from ml.prelabel.networks import Detector, Recogniser
from ml.prelabel.reader import Reader
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.settings import model_paths
from textocr import geometry
from textocr.word import Points

# Columns of strips that the recogniser may read before second looks stop; 1,000 take about 65 ms.
# Counting work instead of time gives the same answer on every machine.
PHOTO_EFFORT, _CLICK_EFFORT = 14_000, 750


class Engine:
    """Holds only the two networks, so one engine serves any number of threads."""

    def __init__(
        self, detector: Path | None = None, recogniser: Path | None = None, threads: int = 1
    ) -> None:
        self._detector = Detector(detector, threads)
        self._recogniser = Recogniser(recogniser, threads)

    @classmethod
    def configured(cls, threads: int = 1) -> "Engine":
        """With the models that TEXTOCR_DETECTOR and TEXTOCR_RECOGNISER name, if they are set."""
        detector, recogniser = (Path(name).expanduser() if name else None for name in model_paths())
        return cls(detector, recogniser, threads)

    def finder(self, picture: Image.Image, effort: float = math.inf) -> Finder:
        """For one task, in one thread."""
        rgb = picture if picture.mode == "RGB" else picture.convert("RGB")
        return Finder(self._detector, Reader(self._recogniser, rgb, effort))

    def detect(self, picture: Image.Image) -> list[Found]:
        """Every candidate, best first, doubtful ones included."""
        finder = self.finder(picture, PHOTO_EFFORT)
        return finder.words(finder.everywhere())

    def word_at(
        self, picture: Image.Image, x: float, y: float, found: Sequence[Found] = ()
    ) -> Found | None:
        """The word under a click: one of `found` if that is good, or else one looked for there."""
        if not (0 <= x <= picture.width and 0 <= y <= picture.height):
            return None
        return self.finder(picture, _CLICK_EFFORT).at(x, y, found)

    def read(self, picture: Image.Image, points: Points) -> Reading:
        return reading.read(self.finder(picture, _CLICK_EFFORT).reader, Ribbon.of(points))

    def snap(self, picture: Image.Image, points: Points) -> Points | None:
        """A tight outline for the word that a loose one mostly holds."""
        found = self.finder(picture, _CLICK_EFFORT).within(Ribbon.of(points), trimmed=True)
        worth = {
            pair.first: (found[pair.first].score + 0.3) * pair.of_second * pair.of_first**2
            for pair in geometry.overlaps([one.word.points for one in found], [points])
            if pair.of_first > 0.5
        }
        return found[max(worth, key=worth.__getitem__)].word.points if worth else None
