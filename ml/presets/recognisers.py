from dataclasses import dataclass, replace

from ml.presets.schedule import Phases, Schedule


@dataclass(frozen=True)
class RecogniserSize:
    channels: int
    hidden: int
    blocks: tuple[int, int, int, int]  # of the ResNet's stages
    localiser: int  # channels of the rectifier
    quick_start: bool  # the additions that let a short training get somewhere; see docs/models.md


@dataclass(frozen=True)
class RecogniserPreset:
    size: RecogniserSize
    schedule: Schedule
    synthetic: float | None  # share of generated crops; None leaves it to the number of real ones
    augment: bool
    max_words: int | None = None  # real ones to train on


_small = RecogniserPreset(
    size=RecogniserSize(
        channels=192, hidden=128, blocks=(1, 1, 1, 1), localiser=64, quick_start=True
    ),
    schedule=Schedule(
        steps=40_000,
        minutes=52,
        batch=64,
        rate=2e-3,
        weight_decay=0.03,
        warmup_steps=150,
        max_gradient_norm=5,
    ),
    synthetic=None,
    augment=True,
    max_words=100_000,
)
SMALL = Phases(
    fresh=_small,
    base=replace(_small, schedule=_small.schedule.lasting(100_000, 115), synthetic=1),
    tuning=replace(_small, schedule=replace(_small.schedule, rate=7e-4)),
)

_smoke = replace(
    _small,
    size=replace(_small.size, channels=64, hidden=32, localiser=32),
    schedule=replace(_small.schedule.lasting(30, None), batch=16, validations=3),
)
SMOKE = Phases(fresh=_smoke, base=replace(_smoke, synthetic=1), tuning=_smoke)

_paper = RecogniserPreset(
    size=RecogniserSize(
        channels=512, hidden=256, blocks=(1, 2, 5, 3), localiser=512, quick_start=False
    ),
    schedule=Schedule(
        steps=100_000, batch=192, rate=1, optimiser="adadelta", max_gradient_norm=5, validations=50
    ),
    synthetic=0,
    augment=False,
)
PAPER = Phases(
    fresh=_paper,
    base=replace(
        _paper, schedule=replace(_paper.schedule, steps=300_000, validations=150), synthetic=1
    ),
    tuning=replace(_paper, synthetic=0.5),
)
