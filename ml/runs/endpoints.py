from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse
from pydantic import BaseModel, model_validator
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import exports
from annotator.endpoints.exports import describe_export
from core import access, background
from core.api import body
from core.errors import NotFound
from core.models import Role
from ml.runs import services
from ml.runs.experiments.stored_weights import weights_store
from ml.runs.models import Run
from textocr.errors import InputError


class NewRuns(BaseModel):
    models: list[str] = []
    preset: str
    options: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, given: Any) -> Any:
        """A form cannot nest, so its options come as `family.key` beside the other fields."""
        if not isinstance(given, dict) or "options" in given:
            return given
        options = {name: value for name, value in given.items() if "." in name}
        return {name: given[name] for name in given.keys() - options} | {"options": options}


class NewExport(BaseModel):
    train: str = ""


def _get(request: Request, run_id: int) -> Run:
    return access.fetch(access.signed_in(request), Role.ADMIN, Run.objects.all(), pk=run_id)


@api_view(["POST"])
def export_create(request: Request, project_id: int) -> Response:
    """Here, and not in `annotator`, because it may name a preset."""
    user = access.signed_in(request)
    project = access.project(user, Role.ADMIN, project_id)
    preset = body(request, NewExport).train
    export = exports.export_create(
        project=project, by=user, train=preset and services.preset_check(preset)
    )
    background.send(export)
    return Response(describe_export(export), 202)


@api_view(["POST"])
def runs_queue(request: Request, project_id: int, number: int) -> Response:
    user = access.signed_in(request)
    export = exports.export_get(user, project_id, number)
    wanted = body(request, NewRuns)
    runs = services.runs_queue(export=export, by=user, **wanted.model_dump())
    return Response({"runs": [services.run_describe(run) for run in runs]}, 202)


@api_view(["POST"])
@parser_classes([MultiPartParser])
def weights_upload(request: Request, project_id: int) -> Response:
    """One `file` part. The answer's `start` is the option that starts a run from it."""
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    if not (file := request.FILES.get("file")):
        raise InputError("Choose a safetensors file.")
    stored = weights_store(project=project, name=file.name, file=file)
    return Response({"start": f"weights:{stored.pk}", "model": stored.model}, 201)


@api_view(["GET"])
def run_detail(request: Request, run_id: int) -> Response:
    return Response(services.run_describe(_get(request, run_id)))


@api_view(["POST"])
def run_cancel(request: Request, run_id: int) -> Response:
    services.run_cancel(run=_get(request, run_id))
    return Response(status=204)


@api_view(["GET"])
def run_weights(request: Request, run_id: int) -> FileResponse:
    run = _get(request, run_id)
    if not run.weights_file:
        raise NotFound
    name = f"{run.model}-run-{run.pk}.safetensors"
    return FileResponse(default_storage.open(run.weights_file), as_attachment=True, filename=name)


@api_view(["GET"])
def run_file(request: Request, run_id: int) -> FileResponse:
    """One of the run's `files`, by `?name=`."""
    run, name = _get(request, run_id), request.query_params.get("name", "")
    if name not in run.files:
        raise InputError(f"name: choose from this run's files ({', '.join(run.files) or 'none'}).")
    file = default_storage.open(run.files[name])
    return FileResponse(file, as_attachment=True, filename=f"run-{run.pk}-{name}")
