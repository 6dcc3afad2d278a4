from typing import Annotated

from django.db import transaction
from pydantic import BaseModel, BeforeValidator, Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import jobs
from annotator.models import Job
from audit import gold
from core import access
from core.api import body
from core.errors import Conflict
from core.models import Role
from ml.assist import helping, sweeps
from ml.assist.detections import detections_stored
from ml.assist.models import Assistance
from textocr.errors import InputError
from textocr.word import Points, Word, make_word


class AssistanceBody(BaseModel):
    suggest: bool
    click: bool
    read: bool
    snap: bool
    blind_share: float = Field(ge=0, le=1)
    run_id: Annotated[int | None, BeforeValidator(lambda value: value or None)]


class Click(BaseModel):
    x: float = Field(ge=0, le=1e6)
    y: float = Field(ge=0, le=1e6)


class Outline(BaseModel):
    points: list[float]

    def checked(self) -> Points:
        return make_word(self.points, "").points


@api_view(["GET", "PUT"])
@transaction.atomic
def assistance(request: Request, project_id: int) -> Response:
    access.project(access.signed_in(request), Role.ADMIN, project_id)
    if request.method == "PUT":
        wanted = body(request, AssistanceBody)
        if wanted.run_id and not helping.spotters(project_id).filter(pk=wanted.run_id).exists():
            raise InputError(f"Run {wanted.run_id} is not a finished spotter of this project.")
        if wanted.run_id != Assistance.of(project_id).run_id:
            read = Job.objects.filter(project=project_id, state=Job.State.OPEN, prelabelled=True)
            read.update(prelabelled=False)
        Assistance(project_id=project_id, **dict(wanted)).save()
        sweeps.sweep_request(project_id)
    stored = Assistance.of(project_id)
    return Response({name: getattr(stored, name) for name in AssistanceBody.model_fields})


@api_view(["POST"])
def check(request: Request, project_id: int) -> Response:
    access.project(access.signed_in(request), Role.AUDITOR, project_id)
    sweeps.sweep_request(project_id, accepted_too=True)
    return Response(status=202)


@api_view(["GET"])
def job_help(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    job = jobs.job_get(user=user, job_id=job_id)
    if not jobs.job_is_editable(job, user):
        raise Conflict("read_only", "Suggestions are for whoever holds the image.")
    described = helping.help_describe(job)
    if described["suggestions"] is None:
        sweeps.sweep_request(job.project_id)
    return Response(described)


@api_view(["POST"])
def word_at(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    job, at = jobs.job_get(user=user, job_id=job_id), body(request, Click)
    with helping.helper(job, user, "click") as (engine, picture):
        known = detections_stored(job.image.photo_id or 0) or ()
        inside = at.x < picture.width and at.y < picture.height
        found = engine.word_at(picture, at.x, at.y, known) if inside else None
    return Response({"word": found and gold.as_planted(job, [found.word])[0].fields()})


@api_view(["POST"])
def read(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    job, points = jobs.job_get(user=user, job_id=job_id), body(request, Outline).checked()
    with helping.helper(job, user, "read") as (engine, picture):
        reading = engine.read(picture, points)
    (word,) = gold.as_planted(job, [Word(points, reading.text, reading.legibility)])
    others = [text for text in (reading.text, *reading.alternatives) if text and text != word.text]
    return Response(
        {
            "text": word.text,
            "legibility": word.legibility,
            "turns": reading.turns,
            "alternatives": others[:3],
        }
    )


@api_view(["POST"])
def snap(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    job, points = jobs.job_get(user=user, job_id=job_id), body(request, Outline).checked()
    with helping.helper(job, user, "snap") as (engine, picture):
        return Response({"points": engine.snap(picture, points)})
