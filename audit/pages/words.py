"""The project-wide grid of words: by suspicion, by text or by annotator."""

import json
from typing import Any

from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from pydantic import BaseModel, Field

from annotator import words
from annotator.models import Job, WordRow
from annotator.search import words_in_order, words_search
from audit import suspects
from audit.models import Suspect
from core import access
from core.api import Text
from core.models import Project, Role, User
from core.pages import query, render_in_project
from textocr.differences import Fault

_PER_PAGE = 60

type _Page = list[tuple[WordRow | None, Suspect | None, dict[str, Any]]]


class _Grid(BaseModel):
    text: Text = Field("", max_length=256)
    annotator: Text = ""
    show: Text = ""  # blank for all suspects, a reason for those, or `all` for every word
    # Where the page starts: after this id, at this spelling or score.
    after: int = Field(0, ge=0, lt=2**63)
    spelling: Text = ""
    score: float = Field(2, ge=0, le=2)


def grid(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.AUDITOR, project_id)
    wanted = query(request, _Grid)
    wanted.text = wanted.text.strip()
    named = User.objects.filter(username=wanted.annotator).values_list("pk", flat=True)
    annotator = (named.first() or 0) if wanted.annotator else None
    by_suspicion = not wanted.text and wanted.show != "all"
    page = (_suspects if by_suspicion else _words)(project, wanted, annotator)
    finished = project.jobs.filter(kind=Job.Kind.MAIN, state__in=Job.FINISHED)
    unchecked = finished.filter(image__photo__isnull=False).exclude(checked=F("revision"))
    return render_in_project(
        request,
        project,
        "audit/words.html",
        wanted=wanted,
        by_suspicion=by_suspicion,
        cards=[_card(row, suspect) for row, suspect, _ in page[:_PER_PAGE]],
        more=page[-2][2] if len(page) > _PER_PAGE else None,
        members=project.members.order_by("user__username").values_list("user__username", flat=True),
        reasons=list(Fault),
        unchecked=by_suspicion and unchecked.count(),
    )


def _suspects(project: Project, wanted: _Grid, annotator: int | None) -> _Page:
    found = suspects.suspects_open(project.pk).filter(
        Q(score__lt=wanted.score) | Q(pk__gt=wanted.after), score__lte=wanted.score
    )
    if wanted.show:
        found = found.filter(reason=wanted.show)
    if annotator is not None:
        found = found.filter(job__assignee=annotator)
    page = found.select_related("row__job__image", "job__image")[: _PER_PAGE + 1]
    return [
        (suspect.row, suspect, {"after": suspect.pk, "score": suspect.score, "spelling": None})
        for suspect in page
    ]


def _words(project: Project, wanted: _Grid, annotator: int | None) -> _Page:
    if wanted.text:
        after = wanted.spelling, wanted.after
        rows = words_search(project.pk, wanted.text, after, _PER_PAGE + 1, annotator)
    else:
        rows = words_in_order(project.pk, wanted.after, _PER_PAGE + 1, annotator)
    doubts = {s.row_id: s for s in suspects.suspects_open(project.pk).filter(row__in=rows)}
    return [
        (
            row,
            doubts.get(row.pk),
            {"after": row.pk, "score": None, "spelling": getattr(row, "spelling", "")},
        )
        for row in rows
    ]


def _card(row: WordRow | None, suspect: Suspect | None) -> dict[str, Any]:
    owner = row or suspect
    assert owner
    crop = (
        reverse("api-crop", args=[row.pk]) if row else reverse("api-suspect-crop", args=[owner.pk])
    )
    return {
        "job": owner.job,
        "row": row,
        "suspect": suspect,
        "crop": crop,
        "data": json.dumps(
            {
                "row": row and row.pk,
                "word": row and words.word_of(row).fields(),
                "suspect": suspect and suspect.pk,
                "proposal": suspect and suspect.proposal,
            }
        ),
    }
