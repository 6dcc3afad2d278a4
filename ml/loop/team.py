"""Data parallelism under `torchrun`. Started any other way, the team is this one process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

from ml import device

SIZE, RANK = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("RANK", 0))
LEADS = RANK == 0
_PATIENCE = timedelta(hours=2)  # the others wait while the leader validates


@contextmanager
def sharing(model: nn.Module) -> Iterator[nn.Module]:
    """The model, with its gradients averaged over the team. All but the leader exit afterwards."""
    if SIZE == 1:
        yield model
        return
    distributed.init_process_group("nccl" if device.ON_GPU else "gloo", timeout=_PATIENCE)
    # A batch with no words leaves whole heads out.
    yield DistributedDataParallel(model, broadcast_buffers=False, find_unused_parameters=True)
    distributed.destroy_process_group()
    if not LEADS:
        raise SystemExit


def agreed(value: float) -> float:
    """The leader's."""
    if SIZE == 1:
        return value
    held = torch.tensor(value, dtype=torch.float64, device=device.DEVICE)
    distributed.broadcast(held, 0)
    return held.item()
