"""What PixelM4C gains by caching the frozen spotter's output, and by decoding from a memory.

Times are CPU seconds, or on a GPU the clock's.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.console import Console
from benchmarks.samples import total_text
from ml import device, loop, presets
from ml.data import Watcher
from ml.m4c import batches, syllabus, training
from ml.m4c.answers import BEGIN, END
from ml.m4c.eyes import Eyes
from ml.m4c.model import Embedded, PixelM4C, best
from ml.m4c.presets import PRESETS, Setup
from ml.m4c.reader import Reader
from ml.m4c.sights import Parts, Subject
from ml.spotter.training import fit

_PHOTOS, _STEPS = 32, 6


class _Losses(Watcher):
    def __init__(self) -> None:
        self.values: list[float] = []

    def losses(self, step: int, losses: dict[str, float]) -> None:
        self.values.append(losses["answer"])


def _timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    clock = time.perf_counter if device.ON_GPU else time.process_time
    started = clock()
    return work(), clock() - started


def uncached_batch(
    reader: Reader, eyes: Eyes, lessons: Sequence[training.Lesson], rng: np.random.Generator
) -> object:
    """As in the paper: the spotter reads at every step, and only the objects are ready."""
    fresh = eyes.see([prompt.sight.subject for prompt, _ in lessons], "spotter", Watcher())
    again = [
        (replace(prompt, sight=replace(sight, objects=prompt.sight.objects)), ways)
        for (prompt, ways), sight in zip(lessons, fresh, strict=True)
    ]
    return training.make_batch(reader, 0, again, rng)


@torch.no_grad()
def decode_from_scratch(model: PixelM4C, given: Embedded) -> Tensor:
    """As M4C does: the whole transformer runs again for each word."""
    said = torch.full((len(given.mask), 1), BEGIN, device=given.mask.device)
    for _ in range(model.widths.steps):
        said = torch.cat([said, best(model.forced_scores(given, said)[:, -1:])], dim=1)
        if (said == END).any(1).all():
            break
    return said[:, 1:]


def caching(course: syllabus.Syllabus, spotter: bytes, cache: Path) -> dict[str, Any]:
    preset, setup = PRESETS["small"], Setup()
    eyes = Eyes(preset.size, setup, spotter, "", None)
    found: dict[str, dict[str, Any]] = {}
    for name in ("cached", "uncached"):
        prepare = partial(training.prepare, course, setup, preset, spotter, cache, 0, Watcher())
        (reader, lessons), preparing = _timed(prepare)
        make: Callable[..., object] = partial(training.make_batch, reader, 0)
        if name == "uncached":
            make = partial(uncached_batch, reader, eyes)
        schedule, losses = replace(preset.answering, steps=_STEPS), _Losses()
        train = partial(loop.train, seed=0, watcher=losses, rate_factors={})
        _, seconds = _timed(partial(train, reader.network, lessons, make, schedule))
        found[name] = {
            "steps a second": _STEPS / seconds,
            "losses": losses.values,
            f"seconds to prepare, cache {'empty' if name == 'cached' else 'full'}": preparing,
        }
    cached, uncached = found.values()
    return {
        **found,
        "tokens a photo": np.mean([len(prompt.sight.words) for prompt, _ in lessons]),
        "times faster": cached["steps a second"] / uncached["steps a second"],
        "same losses": cached["losses"] == uncached["losses"],
    }


def decoding(course: syllabus.Syllabus, name: str, cache: Path) -> dict[str, Any]:
    """Untrained, so that no answer ends early and both ways take all 12 steps, as M4C's do."""
    preset = PRESETS[name]
    preset = replace(preset, size=replace(preset.size, object_side=128))
    setup = Setup("annotations", "none")
    reader, lessons = training.prepare(course, setup, preset, None, cache, 0, Watcher())
    model = reader.answerer
    inputs = batches.inputs([prompt for prompt, _ in lessons[:32]], reader.language)
    with torch.no_grad():
        model.classifier.bias[END] = -100
        given = model.embed(inputs)
    model.decode(given)
    quick, seconds = _timed(lambda: model.decode(given).tolist())
    slow, slow_seconds = _timed(lambda: decode_from_scratch(model, given).tolist())
    return {
        "positions": given.mask.shape[1],
        "answers a second": len(quick) / seconds,
        "times faster": slow_seconds / seconds,
        "same answers": quick == slow,
    }


def run() -> dict[str, Any]:
    """The spotter has the `small` layers, trained just enough to find words."""
    scenes = total_text("train")[:_PHOTOS]
    small = presets.PRESETS["small"].spotter
    brief = replace(small, schedule=small.schedule.lasting(200, None))
    spotter = fit(scenes, [], brief, seed=0, watcher=Console())[0].dump()
    subjects = [Subject(scene.key, scene.words, photo=scene) for scene in scenes]
    course = syllabus.syllabus(Parts(subjects, [], subjects), captioning=False)
    with tempfile.TemporaryDirectory() as cache:
        return {
            "device": device.describe(),
            "caching": caching(course, spotter, Path(cache)),
            "decoding": {name: decoding(course, name, Path(cache)) for name in ("small", "paper")},
        }
