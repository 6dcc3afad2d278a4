"""What generated words say. None of it comes from a project, so a base can serve them all."""

import string
from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray
from spellchecker import SpellChecker

_COMMONEST = 50_000
_OTHER_LANGUAGES = ("es", "fr", "de", "pt")  # for their accents
_FORMS = ("#", "##", "##", "###", "####", "19##", "20##", "#####", "#.##", "$##", "##%", "###-####")
_LETTERS = string.ascii_lowercase * 2 + string.digits


@cache
def _words(language: str) -> tuple[list[str], NDArray[np.float64]]:
    """Common words are drawn more often, but far less so than in prose."""
    counts = Counter(SpellChecker(language).word_frequency.dictionary).most_common(_COMMONEST)
    kept = [(word, count) for word, count in counts if word.isalpha() and len(word) <= 16]
    return [word for word, _ in kept], np.cumsum([count**0.45 for _, count in kept])


def _word(language: str, rng: np.random.Generator) -> str:
    words, totals = _words(language)
    return words[totals.searchsorted(rng.random() * totals[-1])]


def _pick(choices: str | tuple[str, ...], rng: np.random.Generator) -> str:
    return choices[int(rng.random() * len(choices))]


def text(rng: np.random.Generator) -> str:
    kind, case, mark = rng.random(3)
    if kind < 0.08:
        return "".join(_pick(string.digits, rng) if c == "#" else c for c in _pick(_FORMS, rng))
    if kind < 0.2:  # so that a reader cannot lean on spelling alone
        word = "".join(_pick(_LETTERS, rng) for _ in range(rng.integers(1, 8)))
    elif kind < 0.26:
        word = _word(_pick(_OTHER_LANGUAGES, rng), rng)
    elif kind < 0.28:
        word = _pick(("www.", "", ""), rng) + _word("en", rng) + _pick((".com", ".org"), rng)
    else:
        word = _word("en", rng)
    if mark < 0.08:
        word += _pick((".", ".", ",", ":", "!", "?", "-", "'s", "'s", "&", ")", "€"), rng)
    return word.upper() if case < 0.55 else word.capitalize() if case < 0.8 else word
