"""Sizes and schedules. No torch here: pages read this too."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    rate: float
    optimiser: Literal["sgd", "adamw"] = "adamw"
    weight_decay: float = 0.0
    warmup_steps: int = 0
    warmup_from: float = 0.1
    drops: tuple[int, ...] = ()  # steps at which the rate falls tenfold; none means cosine decay
    max_gradient_norm: float = float("inf")
    max_epochs: int | None = None  # ends a run on a small export before `steps`


@dataclass(frozen=True)
class SpotterSize:
    """All that is needed to rebuild a trained spotter and read with it."""

    depth: Literal[18, 50]
    channels: int  # of the pyramid, the fused map and the mask head
    box_features: int
    state: int  # of the decoder
    beam: int
    short_side: int
    long_side: int
    min_kernel_side: int  # a blob in the text map that is thinner than this is noise


@dataclass(frozen=True)
class SpotterPreset:
    size: SpotterSize
    alphabet: int  # 36 or 240 characters
    schedule: Schedule
    rate_factors: dict[str, float]  # by the start of a parameter's name
    map_weights: tuple[float, float]  # of the text map's dice and cross-entropy losses
    train_sides: tuple[int, ...]
    crop: int | None  # train on square windows of this side, not on whole photos
    max_rotation: float  # degrees
    recolour: bool
    mask_rois: int  # per image
    thresholds: tuple[float, float] | None  # box and text; None chooses them on validation data


@dataclass(frozen=True)
class Preset:
    about: str
    spotter: SpotterPreset
    max_images: int | None = None  # of each split


_SMALL = Preset(
    about="Narrow layers. About an hour on two CPU cores, or minutes on a GPU.",
    spotter=SpotterPreset(
        size=SpotterSize(
            depth=18,
            channels=64,
            box_features=256,
            state=128,
            beam=3,
            short_side=640,
            long_side=1280,
            min_kernel_side=2,
        ),
        alphabet=36,
        schedule=Schedule(
            steps=7000,
            batch=4,
            rate=1e-3,
            weight_decay=0.05,
            warmup_steps=100,
            max_gradient_norm=5,
            max_epochs=400,
        ),
        rate_factors={
            "trunk.bottom_up.": 0.15,
            "segmentation.logits.": 10,
            "mask_head.decoder.": 3,
        },
        map_weights=(5, 25),
        train_sides=(384, 480, 576, 640, 736),
        crop=384,
        max_rotation=20,
        recolour=True,
        mask_rois=8,
        thresholds=None,
    ),
)

PRESETS = {
    "smoke": Preset(
        about="Seconds on a CPU, on at most 24 images of each split. It only proves the path.",
        spotter=replace(
            _SMALL.spotter,
            size=replace(_SMALL.spotter.size, beam=1, short_side=320, long_side=640),
            schedule=replace(_SMALL.spotter.schedule, steps=60, warmup_steps=10, max_epochs=16),
            train_sides=(320,),
            crop=256,
        ),
        max_images=24,
    ),
    "small": _SMALL,
    "paper": Preset(
        about="The published layers and schedule. Needs a large GPU, for about a day.",
        spotter=SpotterPreset(
            size=SpotterSize(
                depth=50,
                channels=256,
                box_features=1024,
                state=256,
                beam=6,
                short_side=1000,
                long_side=4000,
                min_kernel_side=5,
            ),
            alphabet=240,
            schedule=Schedule(
                steps=300_000,
                batch=8,
                rate=0.02,
                optimiser="sgd",
                weight_decay=1e-4,
                warmup_steps=500,
                drops=(100_000, 200_000),
                max_gradient_norm=10,
            ),
            rate_factors={},
            map_weights=(1, 0),
            train_sides=(800, 1000, 1200, 1400),
            crop=None,
            max_rotation=90,
            recolour=True,
            mask_rois=64,
            thresholds=(0.05, 0.9),
        ),
    ),
}
