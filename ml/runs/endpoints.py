from typing import Any

from django.db import transaction
from pydantic import BaseModel, Field, model_validator
from rest_framework.request import Request

from annotator import exports
from annotator.endpoints.exports import describe_export
from core import access, activity, background, paging, sending
from core.api import (
    Answer,
    Body,
    File,
    Form,
    Number,
    Query,
    Stored,
    Text,
    endpoint,
)
from core.errors import NotFound
from core.models import Role, User
from core.paging import Paging
from ml.presets import PRESETS
from ml.runs import families, services
from ml.runs.experiments.stored_weights import weights_store
from ml.runs.models import Run, StoredWeights
from textocr.api.common import Page
from textocr.api.data import ExportInfo
from textocr.api.models import QueuedRuns, Report, RunInfo, WeightsInfo
from textocr.errors import InputError


class NewRuns(BaseModel):
    models: list[Text] = Field(
        [], json_schema_extra={"items": {"type": "string", "enum": [*Run.Model.values]}}
    )
    preset: Text = Field(json_schema_extra={"enum": [*PRESETS]})
    options: dict[Text, Text | float | int | bool | list[Text | int]] = Field(
        {}, description="As `textocr train --option` takes them."
    )

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, given: Any) -> Any:
        """A form cannot nest, so its options come as `family.key` beside the other fields."""
        if not isinstance(given, dict) or "options" in given:
            return given
        options = {name: value for name, value in given.items() if "." in name}
        return {name: given[name] for name in given.keys() - options} | {"options": options}


class NewExport(BaseModel):
    train: Text = Field(
        "",
        description="A preset to train with at once.",
        json_schema_extra={"enum": ["", *PRESETS]},
    )


class RunQuery(Paging):
    export: Number = Field(0, description="Only the runs on this version.")


class NewWeights(BaseModel):
    file: File


class FileName(BaseModel):
    name: Text = Field(description="One of the run's `files`.")


def _get(user: User, run_id: int) -> Run:
    return access.fetch(user, Role.ADMIN, Run.objects.all(), pk=run_id)


def _describe_weights(stored: StoredWeights) -> Answer[WeightsInfo]:
    return {"start": f"weights:{stored.pk}", "name": stored.name, "model": stored.model}


@endpoint("POST", Role.ADMIN, status=202)
@transaction.atomic
def export_create(user: User, project_id: int, body: Body[NewExport]) -> Answer[ExportInfo]:
    """Freeze the accepted work as the next version."""
    # Here, and not in `annotator`, because it may name a preset.
    project, preset = access.project(user, Role.ADMIN, project_id), body().train
    if preset:
        services.training_check()
    export = exports.export_create(
        project=project, by=user, train=preset and services.preset_check(preset)
    )
    then = f", to train on with the {preset} preset" if preset else ""
    activity.record(user, f"Froze version {export.number}{then}", project_id=project_id)
    background.send(export)
    return describe_export(export)


@endpoint("GET", Role.ADMIN)
def run_list(
    request: Request, user: User, project_id: int, query: Query[RunQuery]
) -> Answer[Page[RunInfo]]:
    """A project's runs, newest first."""
    project, wanted = access.project(user, Role.ADMIN, project_id), query()
    runs = Run.objects.filter(project=project).select_related("export")
    runs = runs.filter(export__number=wanted.export) if wanted.export else runs
    light = runs.defer("curve", "examples", "report", "export__counts")
    return paging.by_id(request, wanted, light, services.run_describe, "-pk")


@endpoint("POST", Role.ADMIN, status=202)
@transaction.atomic
def runs_queue(user: User, project_id: int, number: int, body: Body[NewRuns]) -> Answer[QueuedRuns]:
    """Train models on a version, and score them on its test split."""
    export = exports.export_get(user, project_id, number)
    runs = services.runs_queue(export=export, by=user, **dict(body()))
    for run in runs:
        deed = f"Queued run {run.pk}: {run.model}, {run.preset}, on version {number}"
        activity.record(user, deed, project_id=project_id)
    return {"runs": [services.run_describe(run) for run in runs]}


@endpoint("GET", Role.ADMIN)
def weights_list(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[WeightsInfo]]:
    """The weights that have been uploaded, newest first."""
    stored = StoredWeights.objects.filter(project=access.project(user, Role.ADMIN, project_id))
    return paging.by_id(request, query(), stored, _describe_weights, "-pk")


@endpoint("POST", Role.ADMIN, status=201)
@transaction.atomic
def weights_upload(user: User, project_id: int, form: Form[NewWeights]) -> Answer[WeightsInfo]:
    """Upload a spotter's or a recogniser's safetensors file, for runs to start from."""
    project, file = access.project(user, Role.ADMIN, project_id), form().file
    stored = weights_store(project=project, name=file.name, file=file)
    activity.record(user, f"Uploaded the weights {stored.name}", project_id=project_id)
    return _describe_weights(stored)


@endpoint("GET", Role.ADMIN)
def run_detail(user: User, run_id: int) -> Answer[RunInfo]:
    """How far a run has got, and then its metrics."""
    return services.run_describe(_get(user, run_id))


@endpoint("GET", Role.ADMIN)
def run_report(user: User, run_id: int) -> Answer[Report]:
    """A run's scores with their intervals, comparisons, examples and curves."""
    run = _get(user, run_id)
    return {
        **services.run_describe(run),
        "summary": families.part(run.family, "report").summary(run) if run.metrics else [],
        **{name: getattr(run, name) for name in ("report", "examples", "curve", "validation")},
    }


@endpoint("POST", Role.ADMIN)
@transaction.atomic
def run_cancel(user: User, run_id: int) -> None:
    """Cancel a run, and those that wait for it."""
    services.run_cancel(run=(run := _get(user, run_id)))
    activity.record(user, f"Cancelled run {run_id}", project_id=run.project_id)


@endpoint("GET", Role.ADMIN)
def run_weights(request: Request, user: User, run_id: int) -> Stored:
    """A finished run's weights, as safetensors."""
    run = _get(user, run_id)
    if not run.weights_file:
        raise NotFound
    activity.record(user, f"Downloaded the weights of run {run_id}", project_id=run.project_id)
    name = f"{run.model}-run-{run.pk}.safetensors"
    return sending.download(request, run.weights_file, name=name, version=run.weights_file)


@endpoint("GET", Role.ADMIN)
def run_file(request: Request, user: User, run_id: int, query: Query[FileName]) -> Stored:
    """A file that a run wrote, such as its predictions."""
    run, name = _get(user, run_id), query().name
    if name not in run.files:
        raise InputError(f"name: choose from this run's files ({', '.join(run.files) or 'none'}).")
    activity.record(user, f"Downloaded {name} of run {run_id}", project_id=run.project_id)
    stored = run.files[name]
    return sending.download(request, stored, name=f"run-{run.pk}-{name}", version=stored)
