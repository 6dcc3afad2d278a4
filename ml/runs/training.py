"""Carry out a run: hand its export to the plain PyTorch code, and keep what comes back."""

from importlib.metadata import version
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core import background
from ml.data import Outcome, Watcher
from ml.runs import families, files
from ml.runs.models import Run
from ml.runs.signals import run_succeeded
from textocr.errors import InputError


def run_perform(run_id: int) -> None:
    if Run.objects.filter(pk=run_id, spotter__state__in=Run.PENDING).exists():
        return  # it is sent again when its spotter has finished
    waiting = Run.objects.filter(pk=run_id, state=Run.State.QUEUED).exists()
    background.perform(Run, run_id, _work)
    if waiting and (done := Run.objects.filter(pk=run_id, state=Run.State.SUCCEEDED).first()):
        run_succeeded.send_robust(Run, run=done)
    for run in Run.objects.filter(state__in=Run.FINISHED).exclude(checkpoint_file=""):
        default_storage.delete(run.checkpoint_file)
        Run.objects.filter(pk=run.pk).update(checkpoint_file="")
    for reader in Run.objects.filter(spotter=run_id, state=Run.State.QUEUED):
        background.send(reader)


class _RowWatcher(Watcher):
    def __init__(self, run: Run, lease: background.Lease) -> None:
        self._run, self._lease = run, lease

    def progress(self, stage: str, done: int, total: int) -> None:
        self._lease.progress(stage, done, total)

    def losses(self, step: int, losses: dict[str, float]) -> None:
        # A resumed run repeats the steps since its checkpoint.
        earlier = [point for point in self._run.curve if point["step"] < step]
        self._run.curve = [*earlier, {"step": step, "losses": losses}]
        self._lease.update(curve=self._run.curve)

    def save_checkpoint(self, checkpoint: bytes) -> None:
        name = f"runs/{self._run.pk}/checkpoint.safetensors"
        self._lease.update(
            checkpoint_file=default_storage.save(name, ContentFile(checkpoint)), deaths=0
        )

    def load_checkpoint(self) -> bytes | None:
        return files.read(self._run.checkpoint_file) if self._run.checkpoint_file else None


def _train(run: Run, watcher: Watcher) -> Outcome:
    if run.spotter and run.spotter.state != Run.State.SUCCEEDED:
        raise InputError(f"Its spotter, run {run.spotter.pk}, did not finish.")
    train = families.part(run.family, "training").train
    outcome: Outcome = train(run, families.options_of(run), watcher)
    return outcome


def _work(run: Run, lease: background.Lease) -> dict[str, Any]:
    lease.progress("Loading", 0, 0)
    outcome = _train(run, _RowWatcher(run, lease))
    facts = {
        **outcome.facts,
        "Seed": str(run.seed),
        "Workbench version": version("textocr-workbench"),
    }
    return {
        "weights_file": files.store(run, "weights.safetensors", outcome.weights),
        "metrics": outcome.metrics,
        "facts": list(facts.items()),
        "examples": outcome.examples,
        "report": outcome.report,
        "files": {name: files.store(run, name, data) for name, data in outcome.files.items()},
    }
