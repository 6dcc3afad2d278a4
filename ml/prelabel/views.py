"""One look at a ribbon through the recogniser, and the words that it shows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.prelabel.ctc import FOREIGN, Frames, Letter, plain
from ml.prelabel.networks import Recogniser
from ml.prelabel.ribbon import Ribbon

_SPACE = 0.25  # the chance of a space from which a line is parted there


@dataclass(frozen=True)
class View:
    ribbon: Ribbon
    frames: Frames

    @property
    def anchors(self) -> NDArray[np.float64]:
        """How far along the ribbon each letter or digit is."""
        seen = [_centre(letter) for letter in self.frames.letters if plain(letter.text)]
        return np.array(seen) / max(len(self.frames), 1)


def look(recogniser: Recogniser, picture: Image.Image, ribbon: Ribbon, stretch: float = 1) -> View:
    return View(ribbon, recogniser(ribbon.cut(picture, recogniser.height, stretch)))


def words_in(line: View) -> list[View]:
    """Parted at spaces and where the script changes. Ends are judged from the letters' pitch."""
    groups = _groups(line.frames)
    count = len(line.frames)
    per_height = count / line.ribbon.aspect
    spans = [(_centre(group[0]), _centre(group[-1])) for group in groups]
    gaps = [0, *((one[1] + other[0]) / 2 for one, other in pairwise(spans)), count]
    words = []
    for group, (first, last), (start, end) in zip(groups, spans, pairwise(gaps), strict=False):
        if plain("".join(letter.text for letter in group)):
            pitch = (last - first + 0.3 * per_height) / (len(group) - 0.5)
            half = 0.5 * min(pitch, per_height) + 0.1 * per_height
            left, right = (
                round(max(first - half, start) - 0.01),
                round(min(last + half, end) + 0.01),
            )
            words.append(
                View(line.ribbon.part(left / count, right / count), line.frames[left:right])
            )
    return words


def _centre(letter: Letter) -> float:
    return (letter.first + letter.last + 1) / 2


def _groups(frames: Frames) -> list[list[Letter]]:
    spaces = frames.chance_of(" ")
    groups: list[list[Letter]] = []
    for letter in frames.letters:
        if letter.text == " ":
            continue
        before = groups[-1][-1] if groups else None
        if (
            before is None
            or spaces[before.last + 1 : letter.first].sum() > _SPACE
            or (before.text == FOREIGN) != (letter.text == FOREIGN)
        ):
            groups.append([])
        groups[-1].append(letter)
    return groups
