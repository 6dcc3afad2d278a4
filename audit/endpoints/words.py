"""Acting on single words, from the grid or in a review."""

import uuid

from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse
from pydantic import BaseModel
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.endpoints.data import crop_response
from annotator.endpoints.jobs import WordBody
from annotator.models import WordRow
from audit import reviews, suspects
from audit.models import Suspect
from core import access
from core.api import body
from core.errors import Conflict
from core.models import Role
from textocr.word import make_word


class Correction(BaseModel):
    word: WordBody | None


class Dismissal(BaseModel):
    dismissed: bool = True


def _suspect(request: Request, suspect_id: int) -> Suspect:
    rows = Suspect.objects.select_related("job__image__photo", "row")
    return access.fetch(access.signed_in(request), Role.AUDITOR, rows, pk=suspect_id)


def _corrected(job_id: int, word_id: uuid.UUID) -> Response:
    row = WordRow.objects.filter(job=job_id, word_id=word_id, closed=None).first()
    return Response({"row": row and row.pk, "crop": row and reverse("api-crop", args=[row.pk])})


def _check_unchanged(row: WordRow) -> None:
    if WordRow.objects.filter(pk=row.pk).exclude(closed=None).exists():
        raise Conflict("stale_revision", "This word has changed since the page was loaded.")


@api_view(["POST"])
@transaction.atomic
def word_correct(request: Request, row_id: int) -> Response:
    user = access.signed_in(request)
    row = access.fetch(user, Role.AUDITOR, WordRow.objects.all(), pk=row_id)
    word = body(request, Correction).word
    reviews.job_to_audit(row.job_id, user)
    _check_unchanged(row)
    reviews.word_correct(
        job_id=row.job_id, word_id=row.word_id, word=word.word() if word else None, auditor=user
    )
    return _corrected(row.job_id, row.word_id)


@api_view(["POST"])
@transaction.atomic
def suspect_apply(request: Request, suspect_id: int) -> Response:
    user = access.signed_in(request)
    reviews.job_to_audit(_suspect(request, suspect_id).job_id, user)
    suspect = _suspect(request, suspect_id)  # again, now that its job is locked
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


@api_view(["POST"])
@transaction.atomic
def suspect_dismiss(request: Request, suspect_id: int) -> Response:
    user, suspect = access.signed_in(request), _suspect(request, suspect_id)
    dismissed = body(request, Dismissal).dismissed
    job = reviews.job_to_audit(suspect.job_id, user)
    suspects.suspects_dismiss(job, [suspect_id], user if dismissed else None)
    return Response(status=204)


@api_view(["GET"])
def suspect_crop(request: Request, suspect_id: int) -> HttpResponse:
    suspect = _suspect(request, suspect_id)
    return crop_response(suspect.job, suspects.outline_of(suspect))
