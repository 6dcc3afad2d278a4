"""What a run is compared with. Each rival is marked afresh, on the labels as they are now."""

import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import torch
from PIL import Image

from ml import weights
from ml.data import Scene, Watcher
from ml.prelabel.engine import Engine
from ml.runs import files
from ml.runs.experiments.data import TestImage, TestSet, unseen
from ml.runs.models import Run
from textocr.metrics.marks import Marks

type Mark = Callable[[Sequence[Scene], Watcher, str], list[Marks]]

# The pre-labeller is slow, so of a large set it gets a sample: the work of this many photos.
_BASELINE_PHOTOS, _SMOKE_BASELINE_PHOTOS = 100, 2


@dataclass(frozen=True)
class Marker:
    """How a family of models is marked."""

    trained: Callable[[bytes], Mark]  # given its weights
    prelabeller: Callable[[Engine, Image.Image, Scene], Marks]
    work: Callable[[Scene], float]  # that the pre-labeller has with a scene, in whole photos


@dataclass(frozen=True)
class Rival:
    role: str  # previous, start or prelabeller
    name: str
    url: str
    images: list[TestImage]  # those on which it can fairly be marked
    mark: Mark


def start_of(run: Run) -> tuple[str, bytes | None]:
    """The name of what the run starts from, and its weights."""
    if run.parent:
        name = f"the base, run {run.parent.pk}" if run.parent.is_base else f"run {run.parent.pk}"
        return name, files.read(run.parent.weights_file)
    if run.start_file:
        return run.start_file.name, files.read(run.start_file.file)
    return "", None


def rivals(run: Run, test: TestSet, marker: Marker) -> Iterator[Rival]:
    if previous := _previous(run):
        # Its own test split, or the same other project's.
        tested = [previous.export, *previous.tested_on.all()]
        keys = {
            key
            for export in tested
            if export.project_id == test.export.project_id
            for key in export.items.filter(split="test").values_list("key", flat=True)
        }
        data = files.read(previous.weights_file)
        shared = unseen([i for i in test.images if i.scene.key in keys], weights.seen(data))
        alike = "" if previous.options == run.options else ", with other options"
        name = f"Version {previous.export.number} (run {previous.pk}{alike})"
        yield Rival("previous", name, previous.get_absolute_url(), shared, marker.trained(data))
    name, start = start_of(run)
    if start:
        here = run.parent and run.parent.project_id == run.project_id
        url = run.parent.get_absolute_url() if run.parent and here else ""
        yield Rival("start", f"Before fine-tuning: {name}", url, test.images, marker.trained(start))
    # It must not mark its own work.
    fair = [image for image in test.images if not image.assisted]
    random.Random(0).shuffle(fair)
    most = _SMOKE_BASELINE_PHOTOS if run.preset == "smoke" else _BASELINE_PHOTOS
    before = accumulate((marker.work(image.scene) for image in fair), initial=0.0)
    sample = [image for image, work in zip(fair, before, strict=False) if work < most]
    yield Rival("prelabeller", "The pre-labeller", "", sample, partial(_prelabelled, marker))


def _previous(run: Run) -> Run | None:
    """On the latest earlier version that has this model and preset; with like options, if any."""
    earlier = Run.objects.filter(
        project=run.project_id,
        export__number__lt=run.export.number,
        model=run.model,
        preset=run.preset,
        state=Run.State.SUCCEEDED,
    )
    others = [
        r for r in earlier.select_related("export").defer("report") if r.is_base == run.is_base
    ]
    return max(
        others, key=lambda r: (r.export.number, r.options == run.options, r.pk), default=None
    )


def _prelabelled(
    marker: Marker, scenes: Sequence[Scene], watcher: Watcher, stage: str
) -> list[Marks]:
    engine, marks = Engine.configured(), []

    def mark(scene: Scene) -> Marks:
        with scene.open_picture() as file, Image.open(file) as picture:
            return marker.prelabeller(engine, picture.convert("RGB"), scene)

    threads = ThreadPoolExecutor(torch.get_num_threads())
    try:
        for marked in threads.map(mark, scenes):
            marks.append(marked)
            watcher.progress(stage, len(marks), len(scenes))
    finally:
        threads.shutdown(cancel_futures=True)
    return marks
