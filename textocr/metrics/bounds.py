"""The paper's Table 5: how well any model could answer with given tokens, and two heuristics."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from textocr import geometry
from textocr.metrics import vqa
from textocr.word import Word

ROWS = {
    "human": "Human",
    "vocab": "Vocab UB",
    "ocr": "OCR UB",
    "ocr_vocab": "OCR+Vocab UB",
    "biggest": "OCR Biggest",
    "max": "OCR Max",
}
SCALES = {"vqa": "VQA accuracy", "leave_one_out": "Leave one out, as in the paper"}
VOCABULARY_WORDS = 4996  # M4C's 5,000, less its four special entries

type Table = dict[str, dict[str, float | None]]  # by scale, then by row


@dataclass(frozen=True)
class Tokens:
    """What one source read in one image."""

    texts: Sequence[str] = ()
    areas: Sequence[float] | None = ()  # of their upright boxes; None if the source gives none

    @classmethod
    def of(cls, words: Iterable[Word]) -> Self:
        read = [word for word in words if word.legible]
        return cls([w.text for w in read], [box_area(w) for w in read])


def box_area(word: Word) -> float:
    left, top, right, bottom = geometry.bounds(word.points)
    return (right - left) * (bottom - top)


def commonest_words(answers: Iterable[str]) -> list[str]:
    """An answer vocabulary as M4C makes it."""
    counts = Counter(word for answer in answers for word in vqa.clean(answer).split())
    return [word for word, _ in counts.most_common(VOCABULARY_WORDS)]


def table_5(asked: Sequence[tuple[Sequence[str], Tokens]], vocabulary: Collection[str]) -> Table:
    """Of questions given as people's answers and their image's tokens.

    `biggest` is None if some tokens have no boxes.
    """
    known = frozenset(vocabulary)
    agreeing: dict[str, list[int]] = {row: [] for row in ROWS}
    for answers, tokens in asked:
        for row, counts in _agreeing(answers, tokens, known).items():
            agreeing[row] += counts
    boxed = all(tokens.areas is not None for _, tokens in asked)
    return {
        scale: {
            row: sum(map(worth, counts)) / len(counts) if boxed or row != "biggest" else None
            for row, counts in agreeing.items()
        }
        for scale, worth in (("vqa", vqa.soft_score), ("leave_one_out", _others_score))
    }


def _others_score(agreeing: int) -> float:
    """An answer's score against the nine answers other than its author's."""
    return min(1.0, max(0, agreeing - 1) / 3)


def _agreeing(
    answers: Sequence[str], tokens: Tokens, known: frozenset[str]
) -> dict[str, list[int]]:
    """For each row, how many people gave its answer. Texts are cleaned, not fully normalised."""
    given = Counter(map(vqa.clean, vqa.as_ten(answers)))
    texts = [vqa.clean(text) for text in tokens.texts]
    read = Counter(texts)

    def best(*sources: Collection[str]) -> list[int]:
        built = (a for a in given if all(any(w in s for s in sources) for w in a.split()))
        return [max(map(given.__getitem__, built), default=0)]

    def alone(token: str) -> list[int]:
        # Answers are built word by word, so a token that cleaning splits (`joe 's`) gives none.
        return [given[token] if len(token.split()) == 1 else 0]

    areas = tokens.areas
    return {
        "human": [given[answer] for answer in given.elements()],
        "vocab": best(known),
        "ocr": best(read),
        "ocr_vocab": best(read, known),
        "biggest": alone(texts[areas.index(max(areas))] if areas else ""),
        "max": alone(read.most_common(1)[0][0] if read else ""),
    }
