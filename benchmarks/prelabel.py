"""The pre-labeller on real photos that it was not tuned on. Times are of one core's CPU."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PIL import Image

from benchmarks.prelabel_photos import data_sets, detections, picture_of
from ml.data import Scene
from ml.prelabel.ctc import plain
from ml.prelabel.engine import Engine
from ml.prelabel.found import Found, final
from ml.prelabel.ribbon import Ribbon, flat
from textocr import differences, geometry
from textocr.metrics import spotting
from textocr.word import Points, Word

_EVERY = 2  # the editor's helps are tried on every second legible word


class Tally:
    def __init__(self) -> None:
        self.hits: dict[str, list[bool]] = defaultdict(list)
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def timed[T](self, name: str, call: Callable[[], T]) -> T:
        started = time.process_time()
        result = call()
        self.milliseconds[name].append(1000 * (time.process_time() - started))
        return result

    def judge(self, name: str, given: Sequence[Word], truth: Word) -> None:
        """Whether any word is right at an intersection over union of 0.6, and how right."""
        close = [word for word in given if _is_tight(word.points, truth)]
        turned = (differences.compare([word], [truth])[0].fault == "direction" for word in close)
        close = [word for word, wrong in zip(close, turned, strict=True) if not wrong]
        self.hits[f"{name}: outline"].append(bool(close))
        self.hits[f"{name}: and letters"].append(
            any(plain(x.text) == plain(truth.text) for x in close)
        )
        self.hits[f"{name}: and exact text"].append(any(x.text == truth.text for x in close))

    def summary(self) -> dict[str, Any]:
        times = {
            f"{name}: median / p95 ms": (
                f"{statistics.median(ms):.0f} / {sorted(ms)[len(ms) * 95 // 100]:.0f}"
            )
            for name, ms in self.milliseconds.items()
        }
        return {name: round(statistics.mean(hits), 3) for name, hits in self.hits.items()} | times


def _is_tight(points: Points | None, truth: Word) -> bool:
    pairs = geometry.overlaps([points] if points else [], [truth.points])
    return any(pair.of_union >= differences.TIGHT for pair in pairs)


def try_helps(
    engine: Engine, picture: Image.Image, truth: Word, found: Sequence[Found], tally: Tally
) -> None:
    ribbon = Ribbon.of(truth.points)
    x, y = flat(ribbon.at([0.5], 0.5))
    for name, known in (("click, cached", found), ("click, cold", [])):
        one = tally.timed(name, partial(engine.word_at, picture, x, y, known))
        tally.judge(name, [one.word] if one else [], truth)

    reading = tally.timed("read", partial(engine.read, picture, truth.points))
    tally.hits["read: letters"].append(plain(reading.text) == plain(truth.text))
    tally.hits["read: exact text"].append(reading.text == truth.text)
    tally.hits["read: or an alternative"].append(
        truth.text in (reading.text, *reading.alternatives)
    )
    tally.hits["read: turns a right outline"].append(reading.turns != 0)
    backwards = engine.read(picture, ribbon.turned(2).points)
    tally.hits["read: turns a reversed outline"].append(backwards.turns == 2)

    left, top, right, bottom = geometry.bounds(ribbon.grown(0.3, 0.3).points)
    dragged = left, top, right, top, right, bottom, left, bottom
    snapped = tally.timed("snap", partial(engine.snap, picture, dragged))
    tally.hits["snap: outline"].append(_is_tight(snapped, truth))


def measure(engine: Engine, scenes: Sequence[Scene]) -> dict[str, Any]:
    tally, matchings, seconds, count = Tally(), [], [], 0
    for scene in scenes:
        picture = picture_of(scene)
        found, took = detections(engine, scene)
        seconds.append(took)
        tally.milliseconds["detect"].append(1000 * took)
        matchings.append(spotting.match(scene.words, [one.word for one in final(found)]))
        for truth in (word for word in scene.words if word.legible):
            if (count := count + 1) % _EVERY == 0:
                try_helps(engine, picture, truth, found, tally)
    totals = {"photos": len(scenes), "words": count, "seconds_a_photo": statistics.mean(seconds)}
    return totals | spotting.score(matchings) | tally.summary()


def run() -> dict[str, Any]:
    engine = Engine.configured()
    return {name: measure(engine, scenes) for name, scenes in data_sets("held_out").items()}
