"""Queue runs. Training itself is in `training`, which only workers import."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q

from annotator.exports import export_check_ready
from annotator.models import Export
from core import background, workers
from core.errors import Conflict
from core.models import User
from ml.presets import PRESETS
from ml.requirements import training_lacks
from ml.runs import families
from ml.runs.models import Run
from ml.runs.options import Options
from ml.runs.scenes import export_untrainable
from textocr.errors import InputError


@transaction.atomic
def runs_queue(
    *,
    export: Export,
    models: Collection[str],
    preset: str,
    by: User | None,
    options: Mapping[str, Any] | None = None,
) -> list[Run]:
    """A run that needs a spotter or a base takes the newest that suits it, queued if need be."""
    if unknown := set(models) - set(Run.Model.values):
        raise InputError(
            f"Unknown model {min(unknown)}; choose from {', '.join(Run.Model.values)}."
        )
    preset_check(preset)
    if not models:
        raise InputError("Choose a model to train.")
    export_check_ready(export)
    training_check()

    chosen = [model for model in Run.Model.values if model in models]
    shares = families.options_share({Run.FAMILIES[model] for model in chosen}, options or {})
    runs: list[Run] = []

    def queue(model: str, given: Options) -> Run:
        given = given.fitted(export, model)
        spotter, base = given.spotter_options(), given.base_options()
        run = export.runs.create(
            project_id=export.project_id,
            created_by=by,
            model=model,
            preset=preset,
            options=given.model_dump(mode="json", exclude_defaults=True),
            spotter=None if spotter is None else needed(Run.Model.SPOTTER, spotter),
            parent=None if base is None else needed(model, base),
        )
        given.prepare(run)
        background.send(run)
        runs.append(run)
        return run

    def needed(model: str, wanted: dict[str, Any]) -> Run:
        family = Run.FAMILIES[model]
        return _suiting(export, model, preset, wanted) or queue(
            model, families.options_share([family], wanted)[family]
        )

    for model in chosen:
        queue(model, shares[Run.FAMILIES[model]])
    return runs


def _suiting(export: Export, model: str, preset: str, wanted: dict[str, Any]) -> Run | None:
    """A spotter must be this export's. A base owes nothing to a project, so any will do."""
    base = bool(wanted.get("base"))
    where = (
        Q(project=export.project_id) | Q(state=Run.State.SUCCEEDED) if base else Q(export=export)
    )
    usable = Run.objects.filter(where, state__in=Run.USABLE, model=model, preset=preset)
    alphabet = wanted.get("alphabet", PRESETS[preset].spotter.alphabet if base else None)
    for run in usable.defer("curve", "examples", "report").order_by("-pk"):
        if run.is_base == base and (model != Run.Model.SPOTTER or alphabet in (None, run.alphabet)):
            return run
    return None


def training_unavailable() -> str:
    """What to install, unless this installation or a worker elsewhere can train."""
    lack = training_lacks()
    return "" if not lack or workers.is_served(Run.queue) else lack


def training_check() -> None:
    if reason := training_unavailable():
        raise Conflict("not_installed", reason)


def preset_check(preset: str) -> str:
    if preset not in PRESETS:
        raise InputError(f"Unknown preset {preset}; choose from {', '.join(PRESETS)}.")
    return preset


def runs_queue_automatically(*, export: Export) -> None:
    """If nothing can be trained, the export still stands, and its page says why."""
    if export.train and not (export_untrainable(export) or training_unavailable()):
        runs_queue(export=export, models=Run.USUAL, preset=export.train, by=export.created_by)


@transaction.atomic
def run_cancel(*, run: Run) -> None:
    """Runs that are waiting for this one are cancelled with it."""
    background.cancel(run)
    for follower in Run.waiting_for(run.pk):
        run_cancel(run=follower)


def run_describe(run: Run) -> dict[str, object]:
    return {
        **background.describe(run),
        "url": run.get_absolute_url(),
        "model": run.model,
        "preset": run.preset,
        "export": run.export.number,
        "time_left": run.time_left,
        "options": run.options,
        "files": list(run.files),
        "metrics": run.metrics,
        "facts": dict(run.facts),
    }
