"""What a CTC recogniser's output says: its likeliest texts, and the likelihood of any other."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

FOREIGN = "\ufffd"  # stands for every letter of another script
_BEAM, _NEGLIGIBLE, _FLOOR = 8, 2e-3, 1e-7


def plain(text: str) -> str:
    """Capitals and digits only: what remains whatever a project's habits of case and accents."""
    letters = unicodedata.normalize("NFKD", text).upper()
    return "".join(letter for letter in letters if letter.isalnum() or letter == FOREIGN)


def is_foreign(text: str) -> bool:
    return 2 * text.count(FOREIGN) >= max(len(plain(text)), 1)


class Alphabet:
    """Merges a network's classes that are spelt alike. The blank is spelt "" and comes first."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self.letters = sorted(set(spellings))
        self.index = {letter: n for n, letter in enumerate(self.letters)}
        merged = np.array([self.index[spelling] for spelling in spellings])
        self._order = np.argsort(merged, kind="stable")
        self._starts = np.searchsorted(merged[self._order], np.arange(len(self.letters)))

    def frames(self, chances: NDArray[np.floating]) -> "Frames":
        merged = np.add.reduceat(chances.take(self._order, axis=1), self._starts, axis=1)
        return Frames(merged.astype(float), self)

    @cached_property
    def plain(self) -> "Alphabet":
        return Alphabet([plain(letter)[:1] for letter in self.letters])

    @cached_property
    def unspaced(self) -> "Alphabet":
        return Alphabet([letter.strip() for letter in self.letters])


@dataclass(frozen=True)
class Letter:
    text: str
    first: int  # frame
    last: int
    chance: float

    @property
    def centre(self) -> float:
        return (self.first + self.last + 1) / 2


@dataclass(frozen=True)
class Frames:
    """The chance of each letter in each of the equal slices of a strip, from left to right."""

    chances: NDArray[np.float64]  # (slices, letters)
    alphabet: Alphabet

    def __len__(self) -> int:
        return len(self.chances)

    def __getitem__(self, span: slice) -> "Frames":
        return Frames(self.chances[span], self.alphabet)

    @cached_property
    def plain(self) -> "Frames":
        return self.alphabet.plain.frames(self.chances)

    @cached_property
    def unspaced(self) -> "Frames":
        return self.alphabet.unspaced.frames(self.chances)

    def chance_of(self, letter: str) -> NDArray[np.float64]:
        column = self.alphabet.index.get(letter)
        return np.zeros(len(self)) if column is None else self.chances[:, column]

    @cached_property
    def letters(self) -> list[Letter]:
        """The likeliest path, with where each letter was seen."""
        best = self.chances.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
        return [
            Letter(text, first, stop - 1, float(self.chances[first:stop, best[first]].max()))
            for first, stop in zip(starts, [*starts[1:], len(best)], strict=False)
            if (text := self.alphabet.letters[best[first]])
        ]

    @property
    def text(self) -> str:
        return "".join(letter.text for letter in self.letters)

    @property
    def evidence(self) -> float:
        """About how many Latin letters and digits are read surely, less the doubtful ones."""
        return sum(2 * x.chance**2 - 1 for x in self.plain.letters if x.text != FOREIGN)

    @property
    def foreign_evidence(self) -> float:
        """The same for other scripts. Their letters are also what noise reads as, so count less."""
        return sum(x.chance**2 - 0.5 for x in self.plain.letters if x.text == FOREIGN)

    @property
    def clarity(self) -> float:
        """How little doubt the average Latin letter leaves: from 0, to 7 for 1 in 1,000."""
        doubts = [1.001 - x.chance for x in self.plain.letters if x.text != FOREIGN]
        return -sum(map(math.log, doubts)) / max(len(doubts), 1)

    @cached_property
    def sureness(self) -> float:
        """The chance of the likeliest letters and digits, whatever their case."""
        return math.exp(self.plain.log_likelihood(self.plain.text)) if self.plain.text else 0

    def loosely(self, text: str) -> float:
        """The log-likelihood of a text whatever its case and marks, unless it is only marks."""
        if letters := plain(text):
            return self.plain.log_likelihood(letters)
        return (self.unspaced if text else self.plain).log_likelihood(text)

    def log_likelihood(self, text: str) -> float:
        """Over all alignments. Letters that the alphabet lacks are passed over."""
        known = [self.alphabet.index[letter] for letter in text if letter in self.alphabet.index]
        states = np.zeros(2 * len(known) + 1, dtype=int)
        states[1::2] = known
        may_skip = states[2:] != states[:-2]
        forward, total = np.zeros(len(states)), 0.0
        forward[0] = 1
        for chances in self.chances[:, states] + _FLOOR:
            reached = forward.copy()
            reached[1:] += forward[:-1]
            reached[2:] += forward[:-2] * may_skip
            forward = reached * chances
            scale = forward.sum()
            forward /= scale
            total += math.log(scale)
        ended = forward[-2:].sum()
        # A text too long for the strip has no alignment: each letter counts as unseen.
        return total + math.log(ended) if ended else math.log(_FLOOR) * len(known)

    @cached_property
    def likeliest(self) -> list[str]:
        """A prefix beam search, best first."""
        beam = {("", ""): 1.0}  # by text so far, and the last slice's letter
        for chances in self.chances:
            likely = np.flatnonzero(chances >= min(_NEGLIGIBLE, chances.max()))
            grown: dict[tuple[str, str], float] = defaultdict(float)
            for column in likely[np.argsort(-chances[likely])[:_BEAM]].tolist():
                letter, chance = self.alphabet.letters[column], float(chances[column])
                for (text, last), before in beam.items():
                    grown[text if letter == last else text + letter, letter] += before * chance
            beam = dict(nlargest(2 * _BEAM, grown.items(), key=itemgetter(1)))
        texts: dict[str, float] = defaultdict(float)
        for (text, _), chance in beam.items():
            texts[text] += chance
        return nlargest(_BEAM, texts, key=texts.__getitem__)
