from uuid import UUID

from django.urls import reverse
from pydantic import BaseModel, Field

from annotator import jobs, pictures, words
from annotator.models import Job
from core import access, sending
from core.api import Answer, Body, Jpeg, Number, Query, Text, endpoint
from core.errors import NotFound
from core.models import Role, User
from textocr import limits, photos
from textocr.api.jobs import JobInfo, PhotoInfo, Saved
from textocr.word import Legibility, Word, make_word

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
    base_revision: Number
    edits: list[Edit] = Field(min_length=1, max_length=2 * limits.MAX_IMAGE_WORDS)

    def checked(self) -> jobs.Edits:
        changed = {edit.id: edit.word.word() if edit.word else None for edit in self.edits}
        suggested = {edit.id for edit in self.edits if edit.word and edit.word.suggested}
        return jobs.Edits(self.id, self.base_revision, changed, suggested)


class Writing(BaseModel):
    base_revision: Number
    text: Text = Field(max_length=500)


class Skip(BaseModel):
    reason: Text = Field(max_length=500)


class Delivery(BaseModel):
    relay: bool = Field(False, description="Send the photo itself, never a link to a bucket.")


class Submission(BaseModel):
    revision: Number


def describe_job(job: Job, user: User) -> Answer[JobInfo]:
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


def describe_photo(job: Job) -> Answer[PhotoInfo]:
    """`preview` is the same as `photo` unless that is huge."""
    image = job.image
    full = reverse("api-photo", args=[job.pk]) if image.photo_id else None
    huge = full and image.size and photos.is_huge(image.size)
    preview = reverse("api-preview", args=[job.pk]) if huge else full
    return {"width": image.width, "height": image.height, "photo": full, "preview": preview}


@endpoint("POST", Role.ANNOTATOR)
def job_edit(user: User, job_id: int, body: Body[EditBatch]) -> Answer[Saved]:
    """Save a batch of edits to a job that you hold.

    A null `word` deletes it. A batch sent again changes nothing; a stale `base_revision` is a 409.
    """
    jobs.job_get(user=user, job_id=job_id)
    return {"revision": jobs.job_edit(job_id=job_id, user=user, edits=body().checked())}


@endpoint("PUT", Role.ANNOTATOR)
def job_write(user: User, job_id: int, body: Body[Writing]) -> Answer[Saved]:
    """Set the text of a question, an answer or a caption."""
    jobs.job_get(user=user, job_id=job_id)
    return {"revision": jobs.job_write(job_id=job_id, user=user, **dict(body()))}


@endpoint("POST", Role.ANNOTATOR)
def job_renew(user: User, job_id: int) -> None:
    """Renew your claim on a job."""
    jobs.job_get(user=user, job_id=job_id)
    jobs.job_renew(job_id=job_id, user=user)


@endpoint("POST", Role.ANNOTATOR)
def job_submit(user: User, job_id: int, body: Body[Submission]) -> None:
    """Hand in a job, as it stands at this revision."""
    jobs.job_get(user=user, job_id=job_id)
    jobs.job_submit(job_id=job_id, user=user, revision=body().revision)


@endpoint("POST", Role.ANNOTATOR)
def job_skip(user: User, job_id: int, body: Body[Skip]) -> None:
    """Put a job aside for an admin."""
    jobs.job_get(user=user, job_id=job_id)
    jobs.job_skip(job_id=job_id, user=user, reason=body().reason)


@endpoint("GET", Role.ANNOTATOR)
def job_photo(user: User, job_id: int, query: Query[Delivery]) -> Jpeg:
    """A job's photo, upright and without metadata."""
    return _photo(user, job_id, "picture_file", query)


@endpoint("GET", Role.ANNOTATOR)
def job_preview(user: User, job_id: int, query: Query[Delivery]) -> Jpeg:
    """A job's photo, reduced if it is huge."""
    return _photo(user, job_id, "preview_file", query)


@endpoint("GET", Role.ANNOTATOR)
def job_thumbnail(user: User, job_id: int, query: Query[Delivery]) -> Jpeg:
    """A small copy of a job's photo."""
    return _photo(user, job_id, "thumbnail_file", query)


def _photo(user: User, job_id: int, file: str, query: Query[Delivery]) -> Jpeg:
    job = jobs.job_get(user=user, job_id=job_id)
    if not job.image.photo:
        raise NotFound
    by_link = not query().relay and pictures.may_link(user, job.project_id)
    return sending.photo(getattr(job.image.photo, file), by_link=by_link)
