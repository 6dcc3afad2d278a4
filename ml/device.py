"""Where the models run, in what precision, and how they are fed."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import batched

import cv2
import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ON_GPU = DEVICE.type == "cuda"
MEMORY_ADVICE = "Choose a smaller preset, or a machine with more memory."
_LOADERS = min(len(os.sched_getaffinity(0)), 8)

# OpenCV's own threads would only compete with torch's.
cv2.setNumThreads(0)
if ON_GPU:
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))


def describe() -> str:
    if ON_GPU:
        return torch.cuda.get_device_name()
    threads = torch.get_num_threads()
    return f"CPU, {threads} thread{'s' * (threads > 1)}"


def is_out_of_memory(error: Exception) -> bool:
    # On a CPU, torch raises a plain RuntimeError.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(
        error
    )


def mixed_precision() -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if ON_GPU
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def blank(*shape: int) -> torch.Tensor:
    """Zeroed bytes that `send` need not copy first."""
    tensor = torch.empty(shape, dtype=torch.uint8, pin_memory=ON_GPU)
    tensor.numpy().fill(0)  # torch would start a pool of threads in each loader
    return tensor


def send(tensor: torch.Tensor) -> torch.Tensor:
    """To the device, without waiting for the work that is queued on it."""
    if not ON_GPU or tensor.is_cuda:
        return tensor
    return tensor.pin_memory().to(DEVICE, non_blocking=True)


def prefetch[Batch](make: Callable[[int], Batch], numbers: range) -> Iterator[Batch]:
    """`make(n)` for each number, in order: ahead of a GPU, and on a CPU with all its cores.

    Threads are enough, as decoding and warping release the interpreter's lock. Unlike processes
    they need no shared memory, of which containers have little.
    """
    if not ON_GPU:
        # In bursts: a loader that ran beside torch's threads would stall them at every barrier.
        with ThreadPoolExecutor(cores := torch.get_num_threads()) as threads:
            for burst in batched(numbers, 2 * cores):
                yield from list(threads.map(make, burst))
        return
    with ThreadPoolExecutor(_LOADERS) as threads:
        ahead: deque[Future[Batch]] = deque()
        for number in numbers:
            ahead.append(threads.submit(make, number))
            if len(ahead) > _LOADERS:
                yield ahead.popleft().result()
        yield from (batch.result() for batch in ahead)
