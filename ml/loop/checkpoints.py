"""All that a training needs to go on where it stopped."""

from collections import defaultdict
from dataclasses import asdict, dataclass

from torch import Tensor, nn
from torch.optim import Optimizer

from ml import weights


@dataclass
class Tally:
    steps: int = 0
    skipped: int = 0
    seconds: float = 0.0
    halvings: int = 0  # of the batch, for lack of memory
    best_score: float = -1.0

    def describe(self) -> str:
        notes = []
        if self.skipped:
            notes.append(f"{self.skipped} skipped for a non-finite loss")
        if self.halvings:
            notes.append(f"the batch cut to 1/{2**self.halvings} for lack of memory")
        return f"{self.steps:,}" + (f" ({'; '.join(notes)})" if notes else "")


def dump(model: nn.Module, optimiser: Optimizer, tally: Tally, best: dict[str, Tensor]) -> bytes:
    parts = {"model": model.state_dict(), "best": best, **optimiser.state_dict()["state"]}
    tensors = {f"{part}/{name}": t for part, state in parts.items() for name, t in state.items()}
    return weights.dump(tensors, asdict(tally))


def resume(
    checkpoint: bytes | None, model: nn.Module, optimiser: Optimizer
) -> tuple[Tally, dict[str, Tensor]]:
    """Returns the tally, and the weights that have validated best."""
    if checkpoint is None:
        return Tally(), {}
    tensors, about = weights.parse(checkpoint)
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        part, name = key.split("/", 1)
        parts[part][name] = tensor
    model.load_state_dict(parts.pop("model"))
    best = parts.pop("best", {})
    state = {int(number): part for number, part in parts.items()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return Tally(**about), best
