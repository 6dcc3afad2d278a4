"""How likely each label of a photo is to be wrong, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from ml.prelabel.ctc import plain
from ml.prelabel.engine import Engine
from ml.prelabel.found import Found, final
from ml.prelabel.overlaps import overlaps
from textocr import rules
from textocr.word import Points, Word


@dataclass(frozen=True)
class Suspicion:
    index: int | None
    points: Points
    text: str
    reason: str
    detail: str
    proposal: Word | None
    score: float


def suspicions(
    engine: Engine, picture: Image.Image | None, words: Sequence[Word], found: Sequence[Found]
) -> list[Suspicion]:
    result = []
    for n, (word, broken) in enumerate(zip(words, rules.breaches(words), strict=True)):
        verdict: tuple[str, str, Word | None, float] = "none", "", None, 0
        if broken:
            verdict = "text", rules.ADVICE[broken[0]], None, 0.9
        elif picture is not None and word.legible:
            read = engine.read(picture, word.points)
            if read.text and plain(read.text) != plain(word.text):
                verdict = (
                    "text",
                    f"Reads as “{read.text}”.",
                    Word(word.points, read.text),
                    read.score,
                )
        result.append(Suspicion(n, word.points, word.text, *verdict))
    return result + disagreements(words, found if picture is not None else [])


def disagreements(words: Sequence[Word], found: Sequence[Found]) -> list[Suspicion]:
    sure = final(found)
    pairs = overlaps([one.word.points for one in sure], [word.points for word in words])
    known = {pair.one for pair in pairs if pair.of_one > 0.3}
    return [
        Suspicion(None, x.word.points, x.word.text, "missing", "Not labelled.", x.word, x.score)
        for n, x in enumerate(sure)
        if n not in known
    ]
