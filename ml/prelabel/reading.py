"""Read an outline that a person drew."""

from ml.prelabel import ink
from ml.prelabel.ctc import FOREIGN, is_foreign, plain
from ml.prelabel.found import Reading
from ml.prelabel.reader import Reader, consensus, sureness
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.views import View
from textocr import crops
from textocr.word import Legibility, Points

_OFFERED = 0.08  # the chance from which a text is better than none
_CLEARLY = 1.2  # the merit by which another direction must win
_SURE = 0.97
_ALTERNATIVES = 3


def first_look(reader: Reader, ribbon: Ribbon) -> View:
    return reader.look(ribbon.grown(0.1, 0.04), 1.1)


def _looks(reader: Reader, first: View) -> list[View]:
    """`first`, and other crops of the same word unless it leaves no doubt."""
    views = [first]
    if first.frames.sureness < _SURE and not reader.spent:
        views.append(reader.look(first.ribbon.grown(-0.08, -0.05), 1.5))
        found = None if reader.spent else ink.follow(reader.picture, first)
        wider = found.ribbon.grown(0.15, 0.14) if found else first.ribbon.grown(0.08, 0.08)
        views.append(reader.look(wider, 1.25))
    return views


def read(reader: Reader, ribbon: Ribbon) -> Reading:
    first = first_look(reader, ribbon)
    turns, view = reader.directed(first, _CLEARLY)
    if not view.convincing:
        turns, view = 0, first
    views = [one.frames for one in _looks(reader, view)]
    texts = consensus(views)
    if not texts:
        return Reading("", 0, Legibility.ILLEGIBLE)
    best, score = texts[0], round(sureness(views, texts[0]), 4)
    if is_foreign(best) and score > 0.5:
        return Reading("", score, Legibility.NON_LATIN)
    text, *others = (text.replace(FOREIGN, "") for text in texts)
    if score < _OFFERED or is_foreign(best):
        return Reading("", score, Legibility.ILLEGIBLE, 0, _distinct([text, *others], ""))
    return Reading(text, score, Legibility.LEGIBLE, turns, _alternatives(text, others, score))


def turned(points: Points, turns: int) -> Points:
    """The same outline, starting `turns` of the word's four corners further clockwise."""
    top, bottom = crops.sides(points)
    start = 2 * (0, len(top) - 1, len(top), len(top) + len(bottom) - 1)[turns]
    return points[start:] + points[:start]


def _alternatives(text: str, others: list[str], score: float) -> list[str]:
    """When the letters are sure, a mistake is likeliest in the marks or the case."""
    bare = "".join(filter(str.isalnum, text))
    cased = [text.upper(), text.capitalize(), text.lower()]
    spelt = [other for other in others if plain(other) != plain(text)]
    if score > 0.9:
        return _distinct([bare, *others[:1], *cased, *others], text)
    return _distinct([*others[:1], bare, *spelt, *cased], text)


def _distinct(texts: list[str], besides: str) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text and text != besides][:_ALTERNATIVES]
