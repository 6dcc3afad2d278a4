from dataclasses import dataclass, replace
from typing import Literal

from ml.presets.schedule import Phases, Schedule


@dataclass(frozen=True)
class SpotterSize:
    """All that is needed to rebuild a trained spotter and read with it."""

    depth: Literal[18, 50]
    channels: int  # of the pyramid, the fused map and the mask head
    box_features: int
    state: int  # of the decoder
    strip_channels: int  # of the reader of straightened strips; 0 reads masked features instead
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
    synthetic: float  # share of generated scenes
    train_sides: tuple[int, ...]
    crop: int | None  # train on square windows of this side, not on whole photos
    max_rotation: float  # degrees
    recolour: bool
    mask_rois: int  # per image
    strips: int  # per image: its own words, and generated ones to make up the number
    thresholds: tuple[float, float] | None  # box and text; None chooses them on validation data


_small = SpotterPreset(
    size=SpotterSize(
        depth=18,
        channels=64,
        box_features=256,
        state=128,
        strip_channels=192,
        beam=3,
        short_side=640,
        long_side=1280,
        min_kernel_side=2,
    ),
    alphabet=36,
    schedule=Schedule(
        steps=24_000,
        minutes=54,
        batch=2,
        rate=1e-3,
        weight_decay=0.05,
        warmup_steps=100,
        max_gradient_norm=5,
        max_epochs=400,
        validations=6,
    ),
    rate_factors={"trunk.bottom_up.": 0.15, "segmentation.logits.": 10, "reader.": 2},
    map_weights=(5, 25),
    synthetic=0,
    train_sides=(384, 480, 576, 640, 736),
    crop=384,
    max_rotation=20,
    recolour=True,
    mask_rois=4,
    strips=32,
    thresholds=None,
)
SMALL = Phases(
    fresh=_small,
    base=replace(_small, schedule=_small.schedule.lasting(48_000, 115), synthetic=1, strips=96),
    tuning=replace(_small, rate_factors=_small.rate_factors | {"reader.": 0.7}),
)

_smoke = replace(
    _small,
    size=replace(_small.size, strip_channels=64, beam=1, short_side=320, long_side=640),
    schedule=replace(
        _small.schedule, steps=60, batch=4, warmup_steps=10, max_epochs=16, validations=2
    ),
    train_sides=(320,),
    crop=256,
    strips=4,
)
SMOKE = Phases(
    fresh=_smoke,
    base=replace(_smoke, schedule=_smoke.schedule.lasting(16, None), synthetic=1),
    tuning=_smoke,
)

_paper = SpotterPreset(
    size=SpotterSize(
        depth=50,
        channels=256,
        box_features=1024,
        state=256,
        strip_channels=0,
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
        validations=30,
    ),
    rate_factors={},
    map_weights=(1, 0),
    synthetic=0,
    train_sides=(800, 1000, 1200, 1400),
    crop=None,
    max_rotation=90,
    recolour=True,
    mask_rois=64,
    strips=0,
    thresholds=(0.05, 0.9),
)
PAPER = Phases(
    fresh=_paper,
    base=replace(_paper, synthetic=1, train_sides=(600, 800)),
    tuning=replace(
        _paper,
        schedule=replace(_paper.schedule, rate=0.002, drops=(100_000, 160_000)),
        synthetic=0.25,
    ),
)
