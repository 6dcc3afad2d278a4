"""The project-wide grid of words: by suspicion, by text or by annotator."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse

from annotator import words
from annotator.models import Job
from audit.grid import Entry, SuspectFilter, WordFilter, suspects_page, words_page
from audit.suspects import jobs_unchecked
from core import access
from core.api import Text
from core.models import Role
from core.pages import query, render_in_project
from core.projects import member_names
from textocr.differences import Fault

_PER_PAGE = 60


class _Grid(WordFilter, SuspectFilter):
    show: Text = ""  # blank for all suspects, a reason for those, or `all` for every word


def grid(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.AUDITOR, project_id)
    wanted = query(request, _Grid)
    wanted.text, wanted.reason = wanted.text.strip(), wanted.show
    by_suspicion = not wanted.text and wanted.show != "all"
    entries, more = (suspects_page if by_suspicion else words_page)(project.pk, wanted, _PER_PAGE)
    return render_in_project(
        request,
        project,
        "audit/words.html",
        wanted=wanted,
        by_suspicion=by_suspicion,
        cards=list(map(_card, entries)),
        more=more and {"score": None, "spelling": None, **more},
        members=member_names(project),
        reasons=list(Fault),
        unchecked=by_suspicion
        and jobs_unchecked(project.pk, *Job.FINISHED, photo_needed=True).count(),
    )


def _card(entry: Entry) -> dict[str, Any]:
    _, row, suspect = entry
    data = {
        "row": row and row.pk,
        "word": row and words.word_of(row).fields(),
        "suspect": suspect and suspect.pk,
        "proposal": suspect and suspect.proposal,
    }
    return {**entry._asdict(), "crop": entry.crop, "data": json.dumps(data)}
