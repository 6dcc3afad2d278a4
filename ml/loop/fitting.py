"""Steps, curves, validations and checkpoints, until the steps or the minutes are used up."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from ml import device, weights
from ml.data import Watcher
from ml.loop import checkpoints, optimising, team
from ml.loop.checkpoints import Tally
from ml.presets import Schedule
from textocr.errors import InputError

CHECKPOINT_SECONDS = 120
_MOST_BAD_STEPS_IN_A_ROW = 20
_CURVE_POINTS = 200
_BATCHES_SORTED_TOGETHER = 32


def train[Example, Batch](
    model: nn.Module,
    examples: Sequence[Example],
    make_batch: Callable[[list[Example], np.random.Generator], Batch],
    schedule: Schedule,
    *,
    seed: int,
    watcher: Watcher,
    rate_factors: dict[str, float],
    likeness: Callable[[Example], float] | None = None,
    validate: Callable[[], float] | None = None,
) -> Tally:
    """Fit `model`, which maps a batch to its named losses.

    A batch depends only on the seed and the step, so a resumed run sees the same data. Given
    `likeness`, examples that are alike by it tend to share a batch. Given `validate`, the model
    ends with the weights that scored best.
    """
    if schedule.batch < team.SIZE:
        raise InputError(f"A batch of {schedule.batch} cannot be shared by {team.SIZE} processes.")
    per_epoch = math.ceil(len(examples) / schedule.batch)
    steps = min(schedule.steps, per_epoch * (schedule.max_epochs or schedule.steps))
    optimiser = optimising.optimiser(model, schedule, rate_factors)
    tally, best = checkpoints.resume(watcher.load_checkpoint(), model, optimiser)

    @lru_cache(maxsize=2)
    def batches_of(epoch: int) -> np.ndarray:
        rng = np.random.default_rng([seed, 0, epoch])
        order = np.resize(rng.permutation(len(examples)), per_epoch * schedule.batch)
        if likeness:
            for pool in np.array_split(order, math.ceil(per_epoch / _BATCHES_SORTED_TOGETHER)):
                pool[:] = sorted(pool.tolist(), key=lambda n: likeness(examples[n]))
        return rng.permutation(order.reshape(per_epoch, -1))

    def batch_at(step: int) -> Batch:
        own = batches_of(step // per_epoch)[step % per_epoch][team.RANK :: team.SIZE]
        chosen = [examples[n] for n in own[: len(own) >> tally.halvings]]
        return make_batch(chosen, np.random.default_rng([seed, 1, step, team.RANK]))

    def share_done() -> float:
        return min(max(tally.steps / steps, tally.seconds / 60 / (schedule.minutes or math.inf)), 1)

    def stepping(shared: nn.Module) -> Iterator[dict[str, Tensor]]:
        while share_done() < 1:
            try:
                for batch in device.prefetch(batch_at, range(tally.steps, steps)):
                    rate = optimising.rate(schedule, tally.steps, share_done())
                    for group in optimiser.param_groups:
                        group["lr"] = group["factor"] * rate
                    yield optimising.step(shared, optimiser, batch, schedule.max_gradient_norm)
                    if share_done() == 1:
                        return
            except (MemoryError, RuntimeError) as error:
                _halve(tally, schedule, error)

    recent: list[dict[str, Tensor]] = []
    bad_in_a_row, saved_at, began = 0, time.monotonic(), time.monotonic() - tally.seconds
    model.train()
    with team.sharing(model) as shared:
        for losses in stepping(shared):
            before = share_done()
            tally.steps += 1
            tally.skipped += not losses
            tally.seconds = team.agreed(time.monotonic() - began)
            done, bad_in_a_row = share_done(), 0 if losses else bad_in_a_row + 1
            if bad_in_a_row == min(_MOST_BAD_STEPS_IN_A_ROW, steps):
                raise InputError(f"The loss was not finite for {bad_in_a_row} steps in a row.")
            if not team.LEADS:
                continue
            recent += [losses] if losses else []
            if recent and _is_due(before, done, _CURVE_POINTS):
                watcher.losses(tally.steps, _means(recent))
                recent.clear()
            if validate and _is_due(before, done, schedule.validations):
                model.eval()
                watcher.validated(tally.steps, score := validate())
                if score >= tally.best_score:
                    tally.best_score = score
                    best = {name: tensor.clone() for name, tensor in model.state_dict().items()}
                model.train()
            watcher.progress("Training", tally.steps, round(tally.steps / done))
            watcher.time_left(tally.seconds / done - tally.seconds)
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                watcher.save_checkpoint(checkpoints.dump(model, optimiser, tally, best))
                saved_at = time.monotonic()
    if best:
        model.load_state_dict(best)
    if not weights.all_finite(model.state_dict()):
        raise InputError("Training ended with weights that are not finite.")
    model.eval()
    return tally


def _is_due(before: float, now: float, times: int) -> bool:
    return int(before * times) < int(now * times)


def _means(steps: list[dict[str, Tensor]]) -> dict[str, float]:
    names = dict.fromkeys(name for losses in steps for name in losses)
    return {n: torch.stack([s[n] for s in steps if n in s]).mean().item() for n in names}


def _halve(tally: Tally, schedule: Schedule, error: Exception) -> None:
    """Go on with half the batch, if the error was for lack of memory and that is possible."""
    if not device.is_out_of_memory(error):
        raise error
    size = schedule.batch // team.SIZE >> tally.halvings
    # In a team the others are already waiting for this step's gradient.
    if size == 1 or team.SIZE > 1:
        raise InputError(
            f"{device.describe()} ran out of memory with a batch of {size}. {device.MEMORY_ADVICE}"
        ) from None
    tally.halvings += 1
