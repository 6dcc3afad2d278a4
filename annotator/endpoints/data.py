"""Looking at a project's data, and acting on many images at once."""

import io
from collections.abc import Sequence
from typing import Literal

from django.http import HttpResponse
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import selection, tallies, writing
from annotator.endpoints.jobs import PRIVATE_CACHE
from annotator.models import Job, WordRow
from annotator.pictures import picture_of
from core import access
from core.api import Text, body
from core.errors import NotFound
from core.models import Role
from textocr import statistics
from textocr.crops import straighten

_CROP_HEIGHT = 96


class BulkAction(selection.Selection):
    action: Literal[
        "assign", "prioritise", "tag", "untag", "remove", "restore", "question", "caption"
    ]
    to: Text = ""  # the person to assign, or the tag


@api_view(["POST"])
def bulk(request: Request, project_id: int) -> Response:
    user = access.signed_in(request)
    project = access.project(user, Role.ADMIN, project_id)
    wanted = body(request, BulkAction)
    if wanted.action == "restore" and not wanted.state:
        wanted.state = Job.State.REMOVED
    jobs = wanted.jobs(project)
    match wanted.action:
        case "assign":
            changed = selection.jobs_assign(jobs, project, wanted.to, user)
        case "prioritise":
            changed = selection.jobs_prioritise(jobs, project)
        case "tag" | "untag":
            changed = selection.images_tag(jobs, wanted.to, add=wanted.action == "tag")
        case "question" | "caption":
            changed = writing.writing_ask(jobs, Job.Kind(wanted.action))
        case "remove":
            changed = selection.jobs_remove(jobs, project, user)
        case "restore":
            changed = selection.jobs_restore(jobs, project, user)
    return Response({"changed": changed})


@api_view(["GET"])
def project_statistics(request: Request, project_id: int) -> Response:
    access.project(access.signed_in(request), Role.AUDITOR, project_id)
    return Response(statistics.table_2(tallies.tally_of(project_id)))


@api_view(["GET"])
def word_crop(request: Request, row_id: int) -> HttpResponse:
    rows = WordRow.objects.select_related("job__image__photo")
    row = access.fetch(access.signed_in(request), Role.AUDITOR, rows, pk=row_id)
    return crop_response(row.job, row.points)


def crop_response(job: Job, points: Sequence[float]) -> HttpResponse:
    if not (photo := job.image.photo):
        raise NotFound
    straighten(picture_of(photo), points, _CROP_HEIGHT).save(out := io.BytesIO(), "JPEG")
    return HttpResponse(out.getvalue(), content_type="image/jpeg", headers=PRIVATE_CACHE)
