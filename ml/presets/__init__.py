"""Sizes and schedules. No torch here: pages read this too."""

from dataclasses import dataclass

from ml.presets import recognisers, spotter
from ml.presets.recognisers import RecogniserPreset, RecogniserSize
from ml.presets.schedule import Phases, Schedule
from ml.presets.spotter import SpotterPreset, SpotterSize

__all__ = [
    "PRESETS",
    "Phases",
    "RecogniserPreset",
    "RecogniserSize",
    "Schedule",
    "SpotterPreset",
    "SpotterSize",
]


@dataclass(frozen=True)
class Preset:
    about: str
    spotters: Phases[SpotterPreset]
    recognisers: Phases[RecogniserPreset]
    max_images: int | None = None  # of each split

    @property
    def spotter(self) -> SpotterPreset:
        return self.spotters.fresh


PRESETS = {
    "smoke": Preset(
        "About a minute on a CPU, on the first 24 images of each split. It only proves the path.",
        spotter.SMOKE,
        recognisers.SMOKE,
        max_images=24,
    ),
    "small": Preset(
        "Narrow layers. At most an hour for each model on two CPU cores, and less on a GPU.",
        spotter.SMALL,
        recognisers.SMALL,
    ),
    "paper": Preset(
        "The published layers and schedule. Needs a large GPU, for about a day.",
        spotter.PAPER,
        recognisers.PAPER,
    ),
}
