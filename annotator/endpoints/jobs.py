from typing import Any
from uuid import UUID

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.urls import reverse
from pydantic import BaseModel, Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import jobs, words
from annotator.models import Job
from core import access
from core.api import Text, body
from core.errors import NotFound
from core.models import Role, User
from textocr import limits, photos
from textocr.word import Legibility, Word, make_word

PRIVATE_CACHE = {"Cache-Control": "private, max-age=86400, immutable"}
LIMITS = {"points": limits.MAX_WORD_POINTS, "characters": limits.MAX_WORD_CHARACTERS}


class WordBody(BaseModel):
    points: list[float]
    text: str = ""
    legibility: Legibility = Legibility.LEGIBLE
    vertical: bool = False
    suggested: bool = False

    def word(self) -> Word:
        return make_word(self.points, self.text, self.legibility, self.vertical)


class Edit(BaseModel):
    id: UUID
    word: WordBody | None


class EditBatch(BaseModel):
    id: UUID
    base_revision: int
    edits: list[Edit] = Field(min_length=1, max_length=2 * limits.MAX_IMAGE_WORDS)

    def checked(self) -> jobs.Edits:
        changed = {edit.id: edit.word.word() if edit.word else None for edit in self.edits}
        suggested = {edit.id for edit in self.edits if edit.word and edit.word.suggested}
        return jobs.Edits(self.id, self.base_revision, changed, suggested)


class Writing(BaseModel):
    base_revision: int
    text: Text = Field(max_length=500)


class Skip(BaseModel):
    reason: Text = Field(max_length=500)


class Submission(BaseModel):
    revision: int


def describe_job(job: Job, user: User) -> dict[str, Any]:
    """Nothing here may tell a test from other work, so annotators are not given file names."""
    image = job.image
    named = access.role_of(user, job.project_id) != Role.ANNOTATOR
    return {
        "id": job.pk,
        "url": job.get_absolute_url(),
        "project": job.project_id,
        "task": job.kind if job.is_written else "words",
        "prompt": job.prompt,
        "text": job.text,
        "state": job.state,
        "yours": job.assignee_id == user.pk,
        "editable": jobs.job_is_editable(job, user),
        "times_returned": job.times_returned,
        "revision": job.revision,
        "image": {"name": image.name if named else None, **describe_photo(job)},
        "words": words.describe(words.words_of(job)),
    }


def describe_photo(job: Job) -> dict[str, Any]:
    """`preview` is the same as `photo` unless that is huge."""
    image = job.image
    full = reverse("api-photo", args=[job.pk]) if image.photo_id else None
    huge = full and image.size and photos.is_huge(image.size)
    preview = reverse("api-preview", args=[job.pk]) if huge else full
    return {"width": image.width, "height": image.height, "photo": full, "preview": preview}


@api_view(["POST"])
def job_edit(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    jobs.job_get(user=user, job_id=job_id)
    edits = body(request, EditBatch).checked()
    return Response({"revision": jobs.job_edit(job_id=job_id, user=user, edits=edits)})


@api_view(["PUT"])
def job_write(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    jobs.job_get(user=user, job_id=job_id)
    written = dict(body(request, Writing))
    return Response({"revision": jobs.job_write(job_id=job_id, user=user, **written)})


@api_view(["POST"])
def job_renew(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    jobs.job_get(user=user, job_id=job_id)
    jobs.job_renew(job_id=job_id, user=user)
    return Response(status=204)


@api_view(["POST"])
def job_submit(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    jobs.job_get(user=user, job_id=job_id)
    jobs.job_submit(job_id=job_id, user=user, revision=body(request, Submission).revision)
    return Response(status=204)


@api_view(["POST"])
def job_skip(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    jobs.job_get(user=user, job_id=job_id)
    jobs.job_skip(job_id=job_id, user=user, reason=body(request, Skip).reason)
    return Response(status=204)


@api_view(["GET"])
def job_photo(request: Request, job_id: int, file: str) -> FileResponse:
    photo = jobs.job_get(user=access.signed_in(request), job_id=job_id).image.photo
    if photo is None:
        raise NotFound
    return jpeg_response(getattr(photo, file))


def jpeg_response(stored: str) -> FileResponse:
    return FileResponse(
        default_storage.open(stored), content_type="image/jpeg", headers=PRIVATE_CACHE
    )
