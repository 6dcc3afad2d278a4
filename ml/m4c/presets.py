"""PixelM4C's sizes and schedules. No torch here: pages read this too."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from ml.presets import Schedule

type Source = Literal["spotter", "annotations", "external"]
type Looks = Literal["lh", "fc7", "detector", "none"]

SOURCES: dict[str, str] = {
    "spotter": "Spotter",
    "external": "External OCR",
    "annotations": "Annotations",
}
LOOKS: dict[str, str] = {
    "lh": "the spotter's last hidden state",
    "fc7": "the spotter's fc7",
    "detector": "the object detector's features",
    "none": "none",
}


@dataclass(frozen=True)
class Setup:
    """A row of the paper's Table 6."""

    source: Source = "spotter"  # of the tokens
    looks: Looks = "lh"  # a token's appearance
    tokens: int = 200
    tuned: bool = False  # whether the spotter goes on learning
    captioning: bool = False

    @property
    def steps(self) -> int:
        return 30 if self.captioning else 12


@dataclass(frozen=True)
class M4CSize:
    """All that a preset says about the network, and about what it is shown."""

    language_model: str  # a BERT on the hub; its first three layers encode the question
    width: int
    layers: int
    heads: int
    object_side: int  # short side of the photo as the object detector sees it
    objects: int  # the surest so many are kept
    # For thousands of questions, not tens of thousands: see `layout`, and `Vocabulary.spellings`.
    few_examples: bool


@dataclass(frozen=True)
class M4CPreset:
    size: M4CSize
    answering: Schedule
    captioning: Schedule
    tuning_batch: int  # in place of the schedule's, when every photo goes through the spotter
    text_dropout: float = 0.0  # the chance that a token's word vector and PHOC are hidden
    fewest_steps: int = 0  # on a small export, however many epochs that makes

    def schedule(self, setup: Setup, examples: int) -> Schedule:
        given = self.captioning if setup.captioning else self.answering
        in_epochs = math.ceil(examples / given.batch) * (given.max_epochs or given.steps)
        steps = min(given.steps, max(self.fewest_steps, in_epochs))
        batch = self.tuning_batch if setup.tuned else given.batch
        return replace(given, steps=steps, batch=batch, max_epochs=None)


_SCHEDULE = Schedule(
    steps=10_000,
    batch=32,
    rate=1e-3,
    weight_decay=0.05,
    warmup_steps=60,
    max_gradient_norm=1,
    max_epochs=12,
)
_SMALL = M4CPreset(
    size=M4CSize(
        language_model="sentence-transformers/all-MiniLM-L6-v2",
        width=128,
        layers=2,
        heads=4,
        object_side=320,
        objects=16,
        few_examples=True,
    ),
    answering=_SCHEDULE,
    captioning=_SCHEDULE,
    tuning_batch=4,
    text_dropout=0.2,
    fewest_steps=700,
)
_SMOKE = replace(_SCHEDULE, steps=20, batch=8, warmup_steps=5, validations=1)
_PAPER = Schedule(
    steps=24_000,
    batch=16,
    rate=1e-4,
    warmup_steps=1000,
    warmup_from=0.2,
    drops=(14_000, 19_000),
    max_gradient_norm=0.25,
)

PRESETS = {
    "smoke": M4CPreset(
        replace(_SMALL.size, object_side=128),
        _SMOKE,
        _SMOKE,
        tuning_batch=2,
        fewest_steps=_SMOKE.steps,
    ),
    "small": _SMALL,
    "paper": M4CPreset(
        size=M4CSize(
            language_model="google-bert/bert-base-uncased",
            width=768,
            layers=4,
            heads=12,
            object_side=800,
            objects=100,
            few_examples=False,
        ),
        answering=_PAPER,
        captioning=replace(_PAPER, steps=12_000, drops=(10_000, 11_000)),
        tuning_batch=_PAPER.batch,
    ),
}
