"""What a worker says of itself: on its row, and in the log after each task."""

import logging
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from importlib.metadata import version
from typing import Any

from celery import signals
from django.db import Error

from core import workers
from core.models.workers import Worker
from ml.runs.models import Run
from workbench.operations import logs

log = logging.getLogger("workbench.tasks")

# In a process of its own: an idle worker should hold neither torch nor a GPU's memory.
_ASK_TORCH = """import torch
for card in map(torch.cuda.get_device_properties, range(torch.cuda.device_count())):
    print(f"{card.name} ({card.total_memory / 2**30:.0f} GB)")"""


def device_describe(queues: list[str]) -> str:
    cores = len(os.sched_getaffinity(0))
    cpu = f"CPU, {cores} core{'s' * (cores > 1)}"
    if Run.queue not in queues or not shutil.which("nvidia-smi"):
        return cpu
    asked = subprocess.run(
        [sys.executable, "-P", "-c", _ASK_TORCH], capture_output=True, text=True, check=False
    )
    return ", ".join(asked.stdout.splitlines()) or f"{cpu}; its torch cannot use the NVIDIA card"


def worker_watched(queues: list[str]) -> Worker:
    """This process's row, unsaved. Its `doing` follows the tasks from now on."""
    worker = Worker(
        id=uuid.uuid4(),
        host=socket.gethostname(),
        process=os.getpid(),
        queues=queues,
        device=device_describe(queues),
        version=version("textocr-workbench"),
    )
    kinds, started = {kind.celery_task: kind for kind in workers.task_kinds()}, 0.0

    def begin(task: Any, args: list[int], **_: Any) -> None:
        nonlocal started
        started, name = time.perf_counter(), task.name.rpartition(".")[2]
        worker.doing = f"{name} {args[0]}"
        logs.context.set({"task": name, "task_id": args[0]})

    def end(task: Any, args: list[int], **_: Any) -> None:
        if log.isEnabledFor(logging.INFO):
            rows = kinds[task.name]._default_manager.filter(pk=args[0])
            try:
                state = rows.values_list("state", flat=True).first() or "finished"
            except Error:
                state = "interrupted"
            spent = logs.milliseconds_since(started)
            fields = {"state": state, "duration_ms": spent}
            log.info("%s %s in %s ms", worker.doing, state, spent, extra=fields)
        worker.doing = ""
        logs.context.set(None)

    signals.task_prerun.connect(begin, weak=False)
    signals.task_postrun.connect(end, weak=False)
    return worker
