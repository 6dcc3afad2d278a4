"""Accuracy on cropped words, as Baek et al. (2019) score it."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from textocr.word import Word

ALPHANUMERIC = "0123456789abcdefghijklmnopqrstuvwxyz"
_OTHERS = re.compile(f"[^{ALPHANUMERIC}]")


def fold(text: str) -> str:
    return _OTHERS.sub("", text.lower())


def scorable(words: Sequence[Word]) -> list[Word]:
    """The legible ones that have a letter or a digit. Any silence would read the others right."""
    return [word for word in words if word.legible and fold(word.text)]


def likeness(truth: str, predicted: str) -> float:
    """1-NED: one less the edit distance over the longer length, or 0 if either is empty."""
    return Levenshtein.normalized_similarity(truth, predicted) if truth and predicted else 0.0


def score(
    truths: Sequence[str], predictions: Sequence[str], *, folded: bool = True
) -> dict[str, float]:
    pairs = list(zip(truths, predictions, strict=True))
    if folded:
        pairs = [(fold(truth), fold(predicted)) for truth, predicted in pairs]
    count = max(len(pairs), 1)
    return {
        "accuracy": sum(truth == predicted for truth, predicted in pairs) / count,
        "one_minus_ned": sum(likeness(*pair) for pair in pairs) / count,
    }
