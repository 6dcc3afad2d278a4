"""A run over several processes. The worker keeps the lease; `ml.runs.rank` does the work."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import orjson
import torch

from core import background
from core.outages import Outage, OutageError
from ml import device
from ml.loop import team
from ml.runs.models import Run
from textocr.errors import InputError

_POLL_SECONDS = 0.5


def oversee(run: Run, lease: background.Lease) -> dict[str, Any]:
    if device.ON_GPU and run.processes > torch.cuda.device_count():
        raise InputError(f"processes: this worker has only {torch.cuda.device_count()} GPUs.")
    with tempfile.TemporaryDirectory() as folder:
        with team.launch(
            run.processes, folder, ["-m", "ml.runs.rank", str(run.pk), str(run.holder), folder]
        ) as torchrun:
            try:
                while True:
                    try:
                        torchrun.wait(_POLL_SECONDS)
                        break
                    except subprocess.TimeoutExpired:
                        # The leader writes its own progress. This only raises, if it should stop.
                        if background.stopping.is_set():
                            lease.progress("Stopping", 0, 0)
                        lease.update(holder=run.holder)
            finally:
                torchrun.terminate()
        answers = [orjson.loads(path.read_bytes()) for path in sorted(Path(folder).glob("*.json"))]
    if away := next((answer for answer in answers if "outage" in answer), None):
        raise OutageError(Outage[away["outage"]], away["error"])
    if reasons := [answer["error"] for answer in answers if "error" in answer]:
        raise InputError(reasons[0])
    if not answers:
        raise InputError("One of its processes died, perhaps for lack of memory; see the log.")
    return dict(answers[0])
