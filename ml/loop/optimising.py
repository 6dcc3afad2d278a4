"""The optimiser, its rate, and one guarded step."""

import math
from collections import defaultdict

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from ml import device, weights
from ml.presets import Schedule


def optimiser(model: nn.Module, schedule: Schedule, rate_factors: dict[str, float]) -> Optimizer:
    sgd = schedule.optimiser == "sgd"
    alike = defaultdict(list)
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            bias = name.endswith("bias")
            factor = math.prod(f for start, f in rate_factors.items() if name.startswith(start))
            factor *= 2 if sgd and bias else 1
            alike[factor, 0.0 if bias else schedule.weight_decay].append(parameter)
    groups = [{"params": p, "factor": f, "weight_decay": d} for (f, d), p in alike.items()]
    if sgd:
        return torch.optim.SGD(groups, momentum=0.9, foreach=True)
    if schedule.optimiser == "adadelta":
        return torch.optim.Adadelta(groups, rho=0.95, eps=1e-8, foreach=True)
    return torch.optim.AdamW(groups, fused=True)


def rate(schedule: Schedule, step: int, done: float) -> float:
    """At this step, with this share of the training done."""
    warm = min(1.0, (step + 1) / (schedule.warmup_steps + 1))
    if schedule.drops or schedule.optimiser == "adadelta":
        decay = 0.1 ** sum(done >= drop / schedule.steps for drop in schedule.drops)
    else:
        decay = (1 + math.cos(math.pi * done)) / 2
    return schedule.rate * (schedule.warmup_from + (1 - schedule.warmup_from) * warm) * decay


def step(
    model: nn.Module, optimiser: Optimizer, batch: object, max_norm: float
) -> dict[str, Tensor]:
    """Returns the losses, or nothing if the step was skipped."""
    optimiser.zero_grad()
    with device.mixed_precision():
        losses = model(batch)
    total = torch.stack(list(losses.values())).sum()
    # Scaled by one, or by NaN: so a bad loss spoils the gradient, which all processes share.
    total.backward(total.detach() * 0 + 1)
    if not nn.utils.clip_grad_norm_(model.parameters(), max_norm).isfinite():
        for layer in model.modules():
            if isinstance(layer, nn.BatchNorm2d) and not weights.all_finite(layer.state_dict()):
                layer.reset_running_stats()
        return {}
    optimiser.step()
    return {name: loss.detach() for name, loss in losses.items()}
