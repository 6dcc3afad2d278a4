"""Looking at a project's data, and acting on many images at once."""

import io
from collections.abc import Mapping, Sequence
from typing import Literal

from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse
from pydantic import Field
from rest_framework.request import Request

from annotator import listing, selection, tallies, writing
from annotator.models import Job, Transition, WordRow
from annotator.pictures import picture_of
from core import access, paging
from core.api import Answer, Body, Jpeg, Query, Text, endpoint
from core.errors import NotFound
from core.models import Role, User
from core.paging import Paging
from core.sending import PRIVATE_CACHE
from textocr import statistics
from textocr.api.common import Changed
from textocr.api.data import History, ImageFilters, ImageInfo, ImagePage, Statistics, Step
from textocr.crops import straighten

_CROP_HEIGHT = 96
_DEEDS = {
    "assign": "Assigned {images} to {to}",
    "prioritise": "Moved {images} to the front of the queue",
    "tag": "Tagged {images} {to}",
    "untag": "Took the tag {to} off {images}",
    "remove": "Removed {images}",
    "restore": "Restored {images}",
    "question": "Asked for a question on {images}",
    "caption": "Asked for a caption of {images}",
}


class ImageQuery(Paging, selection.Selection):
    pass


class ImageAction(selection.Selection):
    action: Literal[
        "assign", "prioritise", "tag", "untag", "remove", "restore", "question", "caption"
    ]
    to: Text = Field("", description="The tag, or the person to assign. Nobody frees the images.")


def _describe_image(job: Job) -> Answer[ImageInfo]:
    image = job.image
    return {
        "job": job.pk,
        **{name: getattr(image, name) for name in ("key", "name", "width", "height", "tags")},
        "thumbnail": reverse("api-thumbnail", args=[job.pk]) if image.photo_id else None,
        "state": job.state,
        "annotator": job.assignee and job.assignee.username,
        "words": job.word_count,
        "split": image.split or None,
        "gold": image.gold or None,
        "reason": getattr(job, "reason", None),
    }


def _describe_step(step: Transition) -> Answer[Step]:
    return {
        **{name: getattr(step, name) for name in ("at", "state", "revision", "note")},
        "job": step.job_id,
        "kind": step.job.kind,
        "holder": step.holder and step.holder.username,
        "by": step.by and step.by.username,
    }


def describe_statistics(counts: Mapping[str, int]) -> Answer[Statistics]:
    return {
        **statistics.table_2(counts),
        "histogram": dict(statistics.histogram(counts)),
        "heat_map": statistics.heat_map(counts),
    }


@endpoint("GET", Role.AUDITOR)
def image_list(
    request: Request, user: User, project_id: int, query: Query[ImageQuery]
) -> Answer[ImagePage]:
    """A project's images. Removed ones are left out, unless `state` asks for them."""
    project, wanted = access.project(user, Role.AUDITOR, project_id), query()
    jobs = listing.jobs_listed(project, wanted)
    page = paging.by_id(request, wanted, jobs, _describe_image, "image_id")
    return {**page, "total": jobs.count()}


@endpoint("GET", Role.AUDITOR)
def image_filters(user: User, project_id: int) -> Answer[ImageFilters]:
    """The tags and import batches that images can be chosen by."""
    return listing.filters_of(access.project(user, Role.AUDITOR, project_id))


@endpoint("POST", Role.ADMIN)
@transaction.atomic
def images_change(user: User, project_id: int, body: Body[ImageAction]) -> Answer[Changed]:
    """Act on every image that matches the filters."""
    project, wanted = access.project(user, Role.ADMIN, project_id), body()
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
    selection.action_record(project, user, _DEEDS[wanted.action], changed, wanted.to or "nobody")
    return {"changed": changed}


@endpoint("GET", Role.AUDITOR)
def job_history(request: Request, user: User, job_id: int, query: Query[Paging]) -> Answer[History]:
    """What has happened to a job's image, oldest first, with its questions and captions."""
    job = access.fetch(user, Role.AUDITOR, Job.objects.select_related("image"), pk=job_id)
    transitions, questions, captions = listing.history_of(job)
    return {
        **paging.by_id(request, query(), transitions, _describe_step),
        "questions": list(questions.values("text", "answers")),
        "captions": [caption.text for caption in captions],
    }


@endpoint("GET", Role.AUDITOR)
def project_statistics(user: User, project_id: int) -> Answer[Statistics]:
    """Statistics of a project's accepted work."""
    access.project(user, Role.AUDITOR, project_id)
    return describe_statistics(tallies.tally_of(project_id))


@endpoint("GET", Role.AUDITOR)
def word_crop(user: User, row_id: int) -> Jpeg:
    """A word, cut out and straightened."""
    rows = WordRow.objects.select_related("job__image__photo")
    row = access.fetch(user, Role.AUDITOR, rows, pk=row_id)
    return crop_response(row.job, row.points)


def crop_response(job: Job, points: Sequence[float]) -> HttpResponse:
    if not (photo := job.image.photo):
        raise NotFound
    straighten(picture_of(photo), points, _CROP_HEIGHT).save(out := io.BytesIO(), "JPEG")
    return HttpResponse(out.getvalue(), content_type="image/jpeg", headers=PRIVATE_CACHE)
