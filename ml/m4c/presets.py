"""Sizes and schedules, under the names of `ml.presets`. No torch here: pages read this too."""

from dataclasses import dataclass, replace

from ml.presets import Schedule


@dataclass(frozen=True)
class M4CPreset:
    schedule: Schedule
    language_model: str  # a BERT on the hub; its first three layers encode the question
    width: int
    layers: int
    heads: int
    tokens: int  # words kept from the spotter, best first
    object_side: int  # short side of the photo as the object detector sees it


_SMALL = M4CPreset(
    schedule=Schedule(
        steps=3000, batch=16, rate=4e-4, warmup_steps=100, max_gradient_norm=1, max_epochs=150
    ),
    language_model="sentence-transformers/all-MiniLM-L6-v2",
    width=192,
    layers=3,
    heads=6,
    tokens=100,
    object_side=320,
)

PRESETS = {
    "smoke": replace(
        _SMALL,
        schedule=replace(_SMALL.schedule, steps=20, batch=8, warmup_steps=5),
        object_side=128,
    ),
    "small": _SMALL,
    "paper": M4CPreset(
        schedule=Schedule(
            steps=24_000,
            batch=16,
            rate=1e-4,
            warmup_steps=1000,
            warmup_from=0.2,
            drops=(14_000, 19_000),
            max_gradient_norm=0.25,
        ),
        language_model="google-bert/bert-base-uncased",
        width=768,
        layers=4,
        heads=12,
        tokens=200,
        object_side=800,
    ),
}
