"""Finding words, and acting on single ones from the grid or in a review."""

import uuid

from django.db import transaction
from django.urls import reverse
from pydantic import BaseModel
from rest_framework.request import Request

from annotator.endpoints.data import crop_response
from annotator.endpoints.jobs import WordBody
from annotator.models import WordRow
from annotator.words import word_of
from audit import grid, reviews, suspects
from audit.models import Suspect
from core import access, paging
from core.api import (
    Answer,
    Body,
    Jpeg,
    Query,
    endpoint,
)
from core.errors import Conflict
from core.models import Role, User
from core.paging import Paging
from textocr.api.audit import Corrected, FoundWord
from textocr.api.common import Page
from textocr.word import make_word


class WordQuery(Paging, grid.WordFilter):
    pass


class SuspectQuery(Paging, grid.SuspectFilter):
    pass


class Correction(BaseModel):
    word: WordBody | None


class Dismissal(BaseModel):
    dismissed: bool = True


def _suspect(user: User, suspect_id: int) -> Suspect:
    rows = Suspect.objects.select_related("job__image__photo", "row")
    return access.fetch(user, Role.AUDITOR, rows, pk=suspect_id)


def _corrected(job_id: int, word_id: uuid.UUID) -> Answer[Corrected]:
    row = WordRow.objects.filter(job=job_id, word_id=word_id, closed=None).first()
    return {"row": row and row.pk, "crop": row and reverse("api-crop", args=[row.pk])}


def _check_unchanged(row: WordRow) -> None:
    if WordRow.objects.filter(pk=row.pk).exclude(closed=None).exists():
        raise Conflict("stale_revision", "This word has changed since the page was loaded.")


def _describe(entry: grid.Entry) -> Answer[FoundWord]:
    job, row, suspect = entry
    return {
        "row": row and row.pk,
        "word_id": row and row.word_id,
        "word": row and word_of(row),
        "suspect": suspect and suspects.suspect_describe(suspect),
        "job": job.pk,
        "state": job.state,
        "image": job.image.name,
        "crop": entry.crop if job.image.photo_id else None,
    }


@endpoint("GET", Role.AUDITOR)
def word_list(
    request: Request, user: User, project_id: int, query: Query[WordQuery]
) -> Answer[Page[FoundWord]]:
    """Search a project's words, shortest first.

    With no `text`, it lists every word of submitted and accepted work, image by image.
    """
    project, wanted = access.project(user, Role.AUDITOR, project_id), query()
    entries, following = grid.words_page(project.pk, wanted, wanted.limit)
    return paging.page(request, list(map(_describe, entries)), following)


@endpoint("GET", Role.AUDITOR)
def suspect_list(
    request: Request, user: User, project_id: int, query: Query[SuspectQuery]
) -> Answer[Page[FoundWord]]:
    """The doubtful words of submitted and accepted work, worst first."""
    project, wanted = access.project(user, Role.AUDITOR, project_id), query()
    entries, following = grid.suspects_page(project.pk, wanted, wanted.limit)
    return paging.page(request, list(map(_describe, entries)), following)


@endpoint("POST", Role.AUDITOR)
@transaction.atomic
def word_correct(user: User, row_id: int, body: Body[Correction]) -> Answer[Corrected]:
    """Correct one word outside a review, or with null delete it."""
    row = access.fetch(user, Role.AUDITOR, WordRow.objects.all(), pk=row_id)
    word = body().word
    reviews.job_to_audit(row.job_id, user)
    _check_unchanged(row)
    reviews.word_correct(
        job_id=row.job_id, word_id=row.word_id, word=word.word() if word else None, auditor=user
    )
    return _corrected(row.job_id, row.word_id)


@endpoint("POST", Role.AUDITOR)
@transaction.atomic
def suspect_apply(user: User, suspect_id: int) -> Answer[Corrected]:
    """Make the correction that a suspect proposes."""
    reviews.job_to_audit(_suspect(user, suspect_id).job_id, user)
    suspect = _suspect(user, suspect_id)  # again, now that its job is locked
    if not suspect.proposal:
        raise Conflict("no_proposal", "There is no correction to apply. Open the image.")
    if suspect.row:
        _check_unchanged(suspect.row)
    word_id = suspect.row.word_id if suspect.row else uuid.uuid4()
    reviews.word_correct(
        job_id=suspect.job_id,
        word_id=word_id,
        word=make_word(**suspect.proposal),
        auditor=user,
        suggested=suspect.source != Suspect.Source.CONSENSUS,
    )
    return _corrected(suspect.job_id, word_id)


@endpoint("POST", Role.AUDITOR)
@transaction.atomic
def suspect_dismiss(user: User, suspect_id: int, body: Body[Dismissal]) -> None:
    """Dismiss a suspect, or take it up again."""
    suspect, dismissed = _suspect(user, suspect_id), body().dismissed
    job = reviews.job_to_audit(suspect.job_id, user)
    suspects.suspects_dismiss(job, [suspect_id], user if dismissed else None)


@endpoint("GET", Role.AUDITOR)
def suspect_crop(user: User, suspect_id: int) -> Jpeg:
    """A suspect's place, cut out and straightened."""
    suspect = _suspect(user, suspect_id)
    return crop_response(suspect.job, suspects.outline_of(suspect))
