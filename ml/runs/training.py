"""Carry out a run: hand it to its family, and keep what comes back."""

import subprocess
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Q

from core import background
from ml import device
from ml.data import Outcome, Watcher
from ml.runs import families, files, torchrun
from ml.runs.models import Run
from ml.runs.watching import RowWatcher
from textocr.errors import InputError


def run_perform(run_id: int) -> None:
    row = Run.objects.filter(pk=run_id)
    if row.filter(Q(spotter__state__in=Run.PENDING) | Q(parent__state__in=Run.PENDING)).exists():
        return  # it is sent again when that run has finished
    background.perform(Run, run_id, _work)
    for run in Run.objects.filter(state__in=Run.FINISHED).exclude(checkpoint_file=""):
        default_storage.delete(run.checkpoint_file)
        Run.objects.filter(pk=run.pk).update(checkpoint_file="")
    for follower in Run.waiting_for(run_id).filter(state=Run.State.QUEUED):
        background.send(follower)


def _work(run: Run, lease: background.Lease) -> dict[str, Any]:
    for role, other in (("spotter", run.spotter), ("base", run.parent)):
        if other and other.state != Run.State.SUCCEEDED:
            raise InputError(f"Its {role}, run {other.pk}, did not finish.")
    if run.processes > 1:
        return torchrun.oversee(run, lease)
    return result(run, RowWatcher(run, lease))


def result(run: Run, watcher: Watcher) -> dict[str, Any]:
    """Train and test. Returns the fields to store."""
    watcher.progress("Loading", 0, 0)
    try:
        train = families.part(run.family, "training").train
        outcome: Outcome = train(run, families.options_of(run), watcher)
    except (MemoryError, RuntimeError) as error:
        if not device.is_out_of_memory(error):
            raise
        raise InputError(f"{device.describe()} ran out of memory. {device.MEMORY_ADVICE}") from None
    given = ", ".join(
        f"{key}={one}"
        for key, value in run.options.items()
        for one in (value if isinstance(value, list) else [value])
        if key != "seed"
    )
    facts = {
        **outcome.facts,
        "Preset": run.preset + (f", with {given}" if given else ""),
        "Seed": str(run.seed),
        "Code version": _code_version(),
    }
    return {
        "weights_file": files.store(run, "weights.safetensors", outcome.weights),
        "metrics": outcome.metrics,
        "facts": list(facts.items()),
        "examples": outcome.examples,
        "report": outcome.report,
        "files": {name: files.store(run, name, data) for name, data in outcome.files.items()},
    }


def _code_version() -> str:
    """The release and, in a checkout, its commit."""
    release, root = version("textocr-workbench"), Path(__file__).parents[2]
    if (root / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "-C", str(root), "describe", "--always", "--dirty"]
            return f"{release} ({subprocess.check_output(command, text=True).strip()})"
    return release
