import re
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from torch import nn

from ml import loop
from ml.data import Watcher
from ml.loop import team
from ml.presets import Schedule
from textocr.errors import InputError

SCHEDULE = Schedule(steps=60, batch=2, rate=0.2, warmup_steps=3)


class Slope(nn.Module):
    """Learns to multiply by three. The steps in `bad` give NaN."""

    def __init__(self, bad=()):
        super().__init__()
        self.slope, self.bad, self.calls = nn.Parameter(torch.zeros(())), bad, 0

    def forward(self, x):
        self.calls += 1
        spoilt = torch.nan if self.calls in self.bad else 1
        return {"error": ((self.slope - 3) * x).square().mean() * spoilt}


def fit(model, watcher=None, schedule=SCHEDULE, **options):
    def batch(examples, rng):
        return torch.tensor(examples) + rng.random()

    watcher = watcher or Watcher()
    return loop.train(
        model,
        [1.0, 2, 3, 4, 5],
        batch,
        schedule,
        seed=0,
        watcher=watcher,
        rate_factors={},
        **options,
    )


def test_a_non_finite_step_is_skipped_and_counted():
    model = Slope(bad={4, 9})
    assert fit(model).skipped == 2
    assert model.slope.item() == pytest.approx(3, abs=0.2)


def test_lasting_non_finite_steps_fail_the_run():
    with pytest.raises(InputError, match="not finite for 20 steps"):
        fit(Slope(bad=range(5, 99)))


@pytest.mark.parametrize("schedule", [SCHEDULE, Schedule(60, 2, 0.002, "sgd", drops=(40,))])
def test_a_resumed_run_ends_where_an_unbroken_one_does(monkeypatch, schedule):
    class Interrupted(Watcher):
        kept = None

        def save_checkpoint(self, checkpoint):
            self.kept = checkpoint

        def load_checkpoint(self):
            return self.kept

        def progress(self, stage, done, total):
            if done == 25 and model is first:
                raise KeyboardInterrupt

    monkeypatch.setattr("ml.loop.fitting.CHECKPOINT_SECONDS", 0)
    watcher, whole = Interrupted(), Slope()
    fit(whole, schedule=schedule)
    with pytest.raises(KeyboardInterrupt):
        fit(model := (first := Slope()), watcher, schedule)
    fit(model := Slope(), watcher, schedule)
    assert (model.calls, model.slope.item()) == (36, whole.slope.item())


def test_the_weights_that_validate_best_are_kept():
    model = Slope()
    fit(model, validate=lambda: 1 / (1 + abs(model.slope.item() - 1)))
    assert model.slope.item() < 2


def test_on_a_slow_machine_the_schedule_follows_the_clock(monkeypatch):
    class Listener(Watcher):
        def validated(self, step, score):
            validations.append(step)

        def time_left(self, seconds):
            forecasts.append(seconds)

    model, validations, forecasts = Slope(), [], []
    monkeypatch.setattr("ml.loop.fitting.time", SimpleNamespace(monotonic=lambda: model.calls))
    schedule = replace(SCHEDULE, steps=10_000, minutes=1, validations=3)
    assert fit(model, Listener(), schedule, validate=lambda: 0).steps == 60
    assert validations == [20, 40, 60]
    assert forecasts == pytest.approx(range(59, -1, -1))
    assert model.slope.item() == pytest.approx(3, abs=0.2)


class Greedy(Slope):
    """Asks for more memory than there is, given more than `most` examples."""

    def __init__(self, most):
        super().__init__()
        self.most = most

    def forward(self, x):
        if len(x) > self.most:
            torch.empty(2**60, dtype=torch.uint8)
        return super().forward(x)


def test_running_out_of_memory_halves_the_batch():
    tally = fit(model := Greedy(most=1), schedule=replace(SCHEDULE, batch=4))
    assert tally.describe() == "60 (the batch cut to 1/4 for lack of memory)"
    assert model.slope.item() == pytest.approx(3, abs=0.2)


def test_running_out_of_memory_on_one_example_is_a_clear_failure():
    with pytest.raises(InputError, match="ran out of memory with a batch of 1"):
        fit(Greedy(most=0))


def test_two_processes_under_torchrun_learn_what_one_does(tmp_path):
    with team.launch(2, str(tmp_path), [__file__], stdout=subprocess.PIPE) as torchrun:
        try:
            said, _ = torchrun.communicate(timeout=120)
        finally:
            torchrun.terminate()
    ((skipped, slope),) = re.findall(r"learnt (.*) (.*)", said.decode())
    assert (skipped, float(slope)) == ("1", pytest.approx(together(bad={3})[1]))


def together(bad):
    """Each process has other examples, so the result is right only if they share gradients."""
    model, schedule = Slope(bad), Schedule(8, 4, 0.002, "sgd")
    tally = loop.train(
        model,
        range(8),
        lambda x, _: torch.tensor(x),
        schedule,
        seed=0,
        watcher=Watcher(),
        rate_factors={},
    )
    return tally.skipped, model.slope.item()


if __name__ == "__main__":
    print("learnt", *together(bad=() if team.LEADS else {3}))
