"""Data parallelism under `torchrun`. Started any other way, the team is this one process."""

import os
import subprocess
import sys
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
    backend, meeting = "nccl" if device.ON_GPU else "gloo", os.environ.get("TEXTOCR_RENDEZVOUS")
    distributed.init_process_group(backend, meeting, _PATIENCE, world_size=SIZE, rank=RANK)
    # A batch with no words leaves whole heads out.
    yield DistributedDataParallel(model, broadcast_buffers=False, find_unused_parameters=True)
    # The group is left standing: gloo can deadlock if it is torn down just after a collective.
    distributed.barrier()
    if not LEADS:
        os._exit(0)


def agreed(value: float) -> float:
    """The leader's."""
    if SIZE == 1:
        return value
    held = torch.tensor(value, dtype=torch.float64, device=device.DEVICE)
    distributed.broadcast(held, 0)
    return held.item()


def launch(
    processes: int, folder: str, program: list[str], stdout: int | None = None
) -> subprocess.Popen[bytes]:
    """Start `torchrun`. The processes meet through files in `folder`, and talk on loopback only."""
    command = [
        *(sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"),
        *("--rdzv-backend=c10d", f"--rdzv-endpoint={folder}/agents", "--rdzv-conf=store_type=file"),
        *("--local-addr=127.0.0.1", *program),
    ]
    environment = {
        "OMP_NUM_THREADS": str(max(torch.get_num_threads() // processes, 1)),
        "PYTHONSAFEPATH": "1",  # a folder such as `core` where it is run must not shadow our own
        "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
        "GLOO_SOCKET_IFNAME": "lo",
        "NCCL_SOCKET_IFNAME": "lo",
        "TEXTOCR_RENDEZVOUS": f"file://{folder}/ranks",
    }
    return subprocess.Popen(
        command, env=os.environ | environment, stdin=subprocess.DEVNULL, stdout=stdout
    )
