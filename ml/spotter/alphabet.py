"""Text to the decoder's classes, and back."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

STEPS = 32  # the decoder's limit, end symbol included
START = 0  # also stands for any character outside the alphabet
_ALPHANUMERIC = "0123456789abcdefghijklmnopqrstuvwxyz"


@dataclass(frozen=True)
class Alphabet:
    characters: str
    fold_case: bool

    @classmethod
    def of(cls, texts: Iterable[str], size: int) -> Self:
        """Digits and letters in one case, or else the commonest characters of these texts."""
        if size == len(_ALPHANUMERIC):
            return cls(_ALPHANUMERIC, fold_case=True)
        counts = Counter(c for text in texts for c in text)
        return cls("".join(sorted(c for c, _ in counts.most_common(size))), fold_case=False)

    @property
    def end(self) -> int:
        return len(self.characters) + 1

    def encode(self, text: str) -> list[int]:
        """A word too long for the decoder is cut, and so never reaches its end symbol."""
        folded = text.lower() if self.fold_case else text
        return [*(self.characters.find(c) + 1 for c in folded), self.end][:STEPS]

    def can_spell(self, text: str) -> bool:
        classes = self.encode(text)
        return START not in classes and classes[-1] == self.end

    def decode(self, classes: Iterable[int]) -> str:
        return "".join(self.characters[c - 1] for c in takewhile(self.end.__ne__, classes))
