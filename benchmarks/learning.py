"""Both kinds of spotter, trained and tested on the same 8 Total-Text photos."""

from dataclasses import replace
from typing import Any

from benchmarks.console import Console
from benchmarks.samples import total_text
from ml import device
from ml.presets import PRESETS
from ml.spotter.training import fit, scores


def run() -> dict[str, Any]:
    """The `small` layers with no augmentation, reading strips and then as published."""
    scenes, small = total_text("train")[:8], PRESETS["small"].spotter
    strips = replace(
        small,
        schedule=small.schedule.lasting(1200, None),
        train_sides=(small.size.short_side,),
        crop=None,
        max_rotation=0,
        recolour=False,
        mask_rois=32,
    )
    features = replace(strips, size=replace(small.size, strip_channels=0), strips=0)
    figures: dict[str, Any] = {"device": device.describe()}
    for name, preset in (("strips", strips), ("features", features)):
        spotter, facts = fit(scenes, scenes, preset, seed=0, watcher=Console())
        figures[name] = {**scores(spotter, scenes), **facts}
    return figures
