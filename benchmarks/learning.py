"""Both models, trained and tested on the same 8 Total-Text photos. Each should pass 0.9."""

import time
from dataclasses import replace
from typing import Any

from benchmarks.console import Console
from benchmarks.samples import total_text
from ml import device
from ml.data import Splits
from ml.m4c import presets
from ml.m4c.training import train_pixelm4c
from ml.presets import PRESETS
from ml.spotter.training import train_spotter


def run() -> dict[str, Any]:
    """The `small` layers on the first 8 training photos, with no augmentation."""
    scenes = total_text("train")[:8]
    splits, small = Splits(scenes, scenes, scenes), PRESETS["small"]
    preset = replace(
        small.spotter,
        schedule=replace(small.spotter.schedule, steps=1200, batch=2),
        train_sides=(small.spotter.size.short_side,),
        crop=None,
        max_rotation=0,
        recolour=False,
        mask_rois=32,
    )
    started = time.monotonic()
    spotter = train_spotter(splits, preset, 0, Console())
    between = time.monotonic()
    answerer = train_pixelm4c(splits, spotter.weights, presets.PRESETS["small"], 0, Console())
    return {
        "device": device.describe(),
        "spotter": {**spotter.metrics, **spotter.facts, "seconds": between - started},
        "pixelm4c": {**answerer.metrics, **answerer.facts, "seconds": time.monotonic() - between},
    }
