"""Labelled words that people, answering a question about the photo, agree to spell otherwise."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from unicodedata import normalize

from rapidfuzz import process
from rapidfuzz.distance import OSA

from textocr.formats.record import Question
from textocr.word import Word

_SHORTEST = 4  # one edit turns a shorter word into too many others
_LONG = 9  # from this length, two edits are near


def near_answers(words: Sequence[Word], questions: Iterable[Question]) -> list[tuple[int, str]]:
    """Each doubtful word's index, once, with the spelling that people agreed on.

    People agree when most of a question's answers, and at least two, hold a spelling. It must be
    nowhere among the labels, and the label in at most one answer in five. Case, accents and
    punctuation are ignored, as is a label that merely adds to or stops short of the answer: a
    plural, or a word that is partly hidden.
    """
    labels = {n: _letters(word.text) for n, word in enumerate(words) if word.legible}
    written = {*labels.values(), *(part for word in words for part in _parts(word.text))}
    doubted: dict[int, str] = {}
    for question in questions:
        people = len(question.answers)
        said = Counter(part for answer in question.answers for part in _parts(answer))
        as_typed = {k: v for answer in question.answers for k, v in _parts(answer).items()}
        for spelling, count in said.most_common():
            if count < max(2, people // 2 + 1) or spelling in written or len(spelling) < _SHORTEST:
                continue
            edits = 1 + (len(spelling) >= _LONG)
            near = process.extract(spelling, labels, scorer=OSA.distance, score_cutoff=edits)
            for label, _, index in near:
                inside = label in spelling or spelling in label
                if len(label) >= _SHORTEST and not inside and said[label] <= people // 5:
                    doubted.setdefault(index, as_typed[spelling])
    return sorted(doubted.items())


@lru_cache(maxsize=100_000)
def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKD", text).casefold())


def _parts(text: str) -> dict[str, str]:
    """Its words as they are written, by their letters."""
    return {_letters(part): part for part in re.split(r"[\s/-]+", text) if _letters(part)}
