from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int  # over all processes
    rate: float
    optimiser: Literal["sgd", "adamw", "adadelta"] = "adamw"  # Adadelta's rate does not decay
    weight_decay: float = 0.0
    warmup_steps: int = 0
    warmup_from: float = 0.1
    drops: tuple[int, ...] = ()  # steps at which the rate falls tenfold; none means cosine decay
    max_gradient_norm: float = float("inf")
    max_epochs: int | None = None  # ends a run on a small export before `steps`
    # On a machine too slow for `steps` in this time, the rate follows the clock instead.
    minutes: float | None = None
    validations: int = 12

    def lasting(self, steps: int | None, minutes: float | None) -> Self:
        """Steps that are asked for are all taken, unless minutes are given too."""
        if steps is None:
            return replace(self, minutes=minutes or self.minutes)
        return replace(
            self,
            steps=steps,
            minutes=minutes,
            max_epochs=None,
            warmup_steps=min(self.warmup_steps, steps // 5),
            drops=tuple(drop * steps // self.steps for drop in self.drops),
        )


class Phases[Settings](NamedTuple):
    fresh: Settings  # on an export, from ImageNet or from nothing
    base: Settings  # on generated text alone
    tuning: Settings  # on an export, from trained weights
