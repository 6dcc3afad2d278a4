"""A training's progress, curves and checkpoints, kept on its row."""

import time
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models.functions import Now

from core import background
from ml.data import Watcher
from ml.runs import files
from ml.runs.models import Run

_FORECAST_SECONDS = 5


class Resuming(Watcher):
    """Only takes up the run's checkpoint."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def load_checkpoint(self) -> bytes | None:
        return files.read(self._run.checkpoint_file) if self._run.checkpoint_file else None


class RowWatcher(Resuming):
    def __init__(self, run: Run, lease: background.Lease) -> None:
        super().__init__(run)
        self._lease, self._forecast_at = lease, time.monotonic()

    def progress(self, stage: str, done: int, total: int) -> None:
        self._lease.progress(stage, done, total)

    def losses(self, step: int, losses: dict[str, float]) -> None:
        self._extend("curve", {"step": step, "losses": losses})

    def validated(self, step: int, score: float) -> None:
        self._extend("validation", {"step": step, "score": score})

    def _extend(self, field: str, point: dict[str, object]) -> None:
        # A resumed run repeats the steps since its checkpoint.
        points = [p for p in getattr(self._run, field) if p["step"] < point["step"]] + [point]
        setattr(self._run, field, points)
        self._lease.update(**{field: points})

    def time_left(self, seconds: float) -> None:
        if time.monotonic() - self._forecast_at > _FORECAST_SECONDS or not seconds:
            self._forecast_at = time.monotonic()
            self._lease.update(ends_at=Now() + timedelta(seconds=seconds))

    def save_checkpoint(self, checkpoint: bytes) -> None:
        self._lease.update(deaths=0)  # first, as one that has lost its lease must write nothing
        name = f"runs/{self._run.pk}/checkpoint.safetensors"
        self._lease.update(checkpoint_file=default_storage.save(name, ContentFile(checkpoint)))
