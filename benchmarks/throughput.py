"""The `paper` preset on a GPU, for a shortened schedule: photos a second, and how busy it is."""

import statistics
import threading
import time
from dataclasses import replace
from typing import Any

import torch

from benchmarks.console import Console
from benchmarks.samples import total_text
from ml import device
from ml.data import Watcher
from ml.presets import PRESETS
from ml.spotter.spotting import spot
from ml.spotter.training import fit, scores


class _Timer(Console):
    """Watches the second half of training. In the first, cuDNN plans for each new shape."""

    def __init__(self) -> None:
        super().__init__()
        self.times: list[float] = []
        self.busy: list[int] = []
        self._over = threading.Event()

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage != "Training" or not total // 2 <= done < total:
            return
        if not self.times:
            threading.Thread(target=self._sample, daemon=True).start()
        self.times.append(time.monotonic())
        if done == total - 1:
            self._over.set()

    def _sample(self) -> None:
        while not self._over.wait(0.2):
            self.busy.append(torch.cuda.utilization())


def run(steps: int = 2000) -> dict[str, Any]:
    if not device.ON_GPU:
        return {"skipped": "needs a GPU"}
    photos, test = total_text("train"), total_text("test")
    train, paper = [s for n, s in enumerate(photos) if n % 10], PRESETS["paper"].spotter
    schedule = replace(paper.schedule, steps=steps, drops=(steps * 4 // 5,), validations=1)
    timer = _Timer()
    # The published thresholds are for a model that has trained 150 times as long.
    preset = replace(paper, schedule=schedule, thresholds=None)
    spotter, facts = fit(train, photos[::10], preset, seed=0, watcher=timer)

    rates = []
    for _ in range(3):
        started = time.monotonic()
        spot(spotter, test, Watcher(), "")
        rates.append(len(test) / (time.monotonic() - started))
    trained = (len(timer.times) - 1) * schedule.batch
    return {
        "training_photos_per_second": trained / (timer.times[-1] - timer.times[0]),
        "training_busy_percent": statistics.fmean(timer.busy),
        "reading_photos_per_second": statistics.median(rates),
        "peak_gigabytes": torch.cuda.max_memory_allocated() / 1e9,
        "device": device.describe(),
        **scores(spotter, test),
        **facts,
    }
