"""Find the words in a picture: lines, then their ink, then words, each read again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.prelabel import ink
from ml.prelabel.ctc import Frames
from ml.prelabel.lines import Line, lines_in
from ml.prelabel.networks import Detector
from ml.prelabel.overlaps import overlaps
from ml.prelabel.reader import Reader
from ml.prelabel.ribbon import Box, Ribbon, window
from ml.prelabel.views import View, words_in

_SAME_LINE = 0.6  # intersection over union


@dataclass(frozen=True)
class Candidate:
    ribbon: Ribbon
    views: list[Frames]
    line: Line
    match: float  # of its ink; 0 if that did not shape it


def lines_at(detector: Detector, reader: Reader, box: Box, scale: float) -> list[Line]:
    pixels = window(reader.picture, box, scale)
    back = max(box[2] - box[0], box[3] - box[1]) / max(pixels.shape[:2])
    return [
        Line(line.ribbon.moved(back, complex(*box[:2])), line.heat)
        for line in lines_in(detector(pixels))
    ]


def distinct(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    """`lines`, counting how often each was seen, and those of `others` that are new."""
    pairs = overlaps([one.ribbon.points for one in lines], [one.ribbon.points for one in others])
    same = [pair for pair in pairs if pair.iou > _SAME_LINE]
    again, known = {pair.one for pair in same}, {pair.other for pair in same}
    counted = [Line(x.ribbon, x.heat, x.seen + (n in again)) for n, x in enumerate(lines)]
    return counted + [line for n, line in enumerate(others) if n not in known]


def candidates(reader: Reader, line: Line) -> list[Candidate]:
    view = reader.look(line.ribbon)
    if view.frames.text or abs(line.ribbon.heading) > 0.7:
        _, view = reader.directed(view)
    views = [view]
    for reach in (0.3, 0.8):
        found = ink.follow(reader.picture, views[-1], reach)
        if not found:
            break
        ribbon = found.ribbon.grown(0.3, 0.14)
        if _alike(ribbon, views[-1].ribbon):
            break
        views.append(reader.look(ribbon))
        if views[-1].frames.evidence < views[-2].frames.evidence - 1:
            views.pop()
            break
    kept = [views[-1]] + ([view] if view.frames.text != views[-1].frames.text else [])
    return [candidate(reader, word, line) for one in kept for word in words_in(one)]


def _alike(one: Ribbon, other: Ribbon) -> bool:
    return (
        overlaps([one.points], [other.points]) != []
        and overlaps([one.points], [other.points])[0].iou > 0.75
    )


def candidate(reader: Reader, word: View, line: Line) -> Candidate:
    found = ink.follow(reader.picture, word)
    if found and found.match > 0.4:
        ribbon, match = found.ribbon.grown(0.1, 0.1), found.match
    else:
        ribbon, match = word.ribbon.grown(0, -0.05), 0
    again = reader.look(ribbon.grown(0.08, 0.03), 1.15)
    c = Candidate(ribbon, [word.frames, again.frames], line, match)
    object.__setattr__(c, "dbg", (word, found))
    return c
