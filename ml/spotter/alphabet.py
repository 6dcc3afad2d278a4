"""Text to the decoder's classes, and back."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import torch
from torch import Tensor

from textocr.metrics.words import ALPHANUMERIC

STEPS = 32  # the decoder's limit, end symbol included
START = 0  # also stands for any character outside the alphabet
PADDING = -100


@dataclass(frozen=True)
class Alphabet:
    characters: str
    fold_case: bool

    @classmethod
    def of(cls, texts: Iterable[str], size: int) -> Self:
        """Digits and letters in one case, or else the commonest characters of these texts."""
        if size == len(ALPHANUMERIC):
            return cls(ALPHANUMERIC, fold_case=True)
        counts = Counter(c for text in texts for c in text)
        return cls("".join(sorted(c for c, _ in counts.most_common(size))), fold_case=False)

    @property
    def end(self) -> int:
        return len(self.characters) + 1

    def encode(self, text: str) -> list[int]:
        """A word too long for the decoder is cut, and so never reaches its end symbol."""
        folded = text.lower() if self.fold_case else text
        return [*(self.characters.find(c) + 1 for c in folded), self.end][:STEPS]

    def targets(self, texts: Iterable[str], *, skip_unknown: bool = False) -> Tensor:
        """(words, STEPS) classes, then PADDING."""
        rows = [
            [c for c in self.encode(text) if c != START or not skip_unknown] or [self.end]
            for text in texts
        ]
        padded = [row + [PADDING] * (STEPS - len(row)) for row in rows]
        return torch.tensor(padded, dtype=torch.long).view(-1, STEPS)

    def can_spell(self, text: str) -> bool:
        classes = self.encode(text)
        return START not in classes and classes[-1] == self.end

    def decode(self, classes: Iterable[int]) -> str:
        return "".join(self.characters[c - 1] for c in takewhile(self.end.__ne__, classes))


def trimmed(targets: Tensor) -> Tensor:
    """Without the steps that are PADDING in every row."""
    return targets[:, : int((targets != PADDING).sum(1).max())]
