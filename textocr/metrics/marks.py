"""One image's result in the form that reports need, for spotters and recognisers alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from textocr import geometry, statistics
from textocr.metrics import spotting, words
from textocr.word import Word

SMALL_PIXELS, LONG_CHARACTERS = 20, 10
KINDS = {
    "curved": "Curved (over four points)",
    "rotated": "Rotated (over 20°)",
    "small": f"Small (under {SMALL_PIXELS} pixels across)",
    "long": f"Long ({LONG_CHARACTERS} characters or more)",
}


class Verdict(NamedTuple):
    word: Word  # the label or, if it is extra, the prediction
    kind: Literal["right", "misread", "missed", "extra"]
    said: str = ""


@dataclass(frozen=True)
class Marks:
    counts: dict[str, tuple[float, float]]  # hits and total, by a name such as `detection.f`
    verdicts: list[Verdict]


def of_spotting(
    truths: Sequence[Word], found: Sequence[Word], with_lexicon: Sequence[Word] | None = None
) -> Marks:
    matching = spotting.match(truths, found)
    tasks = matching.counts()
    plain = spotting.for_word_spotting(truths)
    tasks["word_spotting"] = spotting.match(plain, found).counts()["end_to_end"]
    if with_lexicon is not None:
        tasks["end_to_end_full"] = spotting.match(truths, with_lexicon).counts()["end_to_end"]
    met = {
        truth: Verdict(truths[truth], "right" if right else "misread", found[n].text)
        for truth, n, right in matching.pairs
    }
    used = matching.ignored.union(n for _, n, _ in matching.pairs)
    return Marks(
        {f"{task}.{name}": pair for task, pairs in tasks.items() for name, pair in pairs.items()},
        [met.get(n, Verdict(word, "missed")) for n, word in enumerate(truths) if word.legible]
        + [Verdict(word, "extra", word.text) for n, word in enumerate(found) if n not in used],
    )


def of_crops(truths: Sequence[Word], texts: Sequence[str]) -> Marks:
    verdicts = [
        Verdict(word, "right" if words.fold(word.text) == words.fold(text) else "misread", text)
        for word, text in zip(truths, texts, strict=True)
    ]
    scores = words.score([word.text for word in truths], texts)
    return Marks({name: (s * len(truths), len(truths)) for name, s in scores.items()}, verdicts)


def kinds_of(labels: Sequence[Word]) -> list[list[str]]:
    """Which of `KINDS` each legible word is."""
    kinds = []
    for word, shape in zip(labels, geometry.shapes([w.points for w in labels]), strict=True):
        # The shorter side of the rectangle that has this area and perimeter.
        across = (shape.length - max(shape.length**2 - 16 * shape.area, 0) ** 0.5) / 4
        found = statistics.count([word], None)
        found.update(small=across < SMALL_PIXELS, long=len(word.text) >= LONG_CHARACTERS)
        kinds.append([kind for kind in KINDS if found[kind]])
    return kinds
