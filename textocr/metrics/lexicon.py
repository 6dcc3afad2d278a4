"""Correct a reading to the nearest word of a lexicon, as Mask TextSpotter v3 is scored."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

_SHORTLIST = 2  # edits more than the nearest word needs
_FARTHEST = 1.5


class Lexicon:
    """Case plays no part. `characters` names the columns of the probabilities that are given."""

    def __init__(self, words: Iterable[str], characters: str) -> None:
        self._words = list(dict.fromkeys(word.upper() for word in words))
        symbols = {s: n for n, s in enumerate(dict.fromkeys(c.upper() for c in characters))}
        self._symbols, self._unknown = symbols, len(symbols)
        self._fold = np.eye(len(symbols) + 1)[[symbols[c.upper()] for c in characters]]
        self._lengths = np.array([len(word) for word in self._words], dtype=int)
        self._spelt = np.full((len(self._words), self._lengths.max(initial=0)), self._unknown)
        for row, word in zip(self._spelt, self._words, strict=True):
            row[: len(word)] = [symbols.get(c, self._unknown) for c in word]

    def correct(self, text: str, probabilities: NDArray[np.floating]) -> str | None:
        """None if no word is near enough, and the detection is to be dropped."""
        if not (self._words and text):
            return None
        word, distance = self.nearest(text, probabilities)
        return word if distance < _FARTHEST else None

    def nearest(self, text: str, probabilities: NDArray[np.floating]) -> tuple[str, float]:
        """By an edit distance in which doubtful characters are cheap to change; the first wins.

        Args:
            probabilities: a row for each character of `text`.
        """
        plain = process.cdist([text.upper()], self._words, scorer=Levenshtein.distance)[0]
        listed = np.flatnonzero(plain <= plain.min() + _SHORTLIST)
        lengths = self._lengths[listed]
        spelt = self._spelt[listed, : lengths.max()]
        chances = probabilities @ self._fold
        read = [self._symbols[c.upper()] for c in text]
        sure = np.maximum(chances[np.arange(len(text)), read], 1e-9)
        places = np.arange(spelt.shape[1] + 1)
        costs = np.tile(places.astype(float), (len(listed), 1))  # to reach each prefix of each word
        for j, here in enumerate(sure):
            swap = np.maximum(1 - 5 * chances[j] / here, 0)[spelt]
            costs[:, 1:] = np.minimum(costs[:, 1:] + here, costs[:, :-1] + swap)
            costs[:, 0] = j + 1
            inserted = places * sure[j : j + 2].mean()
            costs = np.minimum.accumulate(costs - inserted, axis=1) + inserted
        distances = costs[np.arange(len(listed)), lengths].round(10)
        return self._words[listed[distances.argmin()]], float(distances.min())
