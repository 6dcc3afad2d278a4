from typing import Any

from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field

from annotator.guidelines import guidelines_html, guidelines_of, guidelines_published
from annotator.listing import history_of
from annotator.models import Import, Job
from core import access
from core.models import Role
from core.pages import query, render_in_project
from textocr.formats.reading import FORMATS


class _Version(BaseModel):
    version: int | None = Field(None, ge=1, lt=2**31)


def guidelines(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.ANNOTATOR, project_id)
    shown = guidelines_of(project.pk, query(request, _Version).version)
    versions = [*guidelines_published(project), guidelines_of(project.pk, 1)]
    return render_in_project(
        request,
        project,
        "annotator/guidelines.html",
        shown=shown,
        html=guidelines_html(shown),
        versions=versions,
    )


def render_writing(
    request: HttpRequest,
    job: Job,
    described: dict[str, Any],
    issues: list[dict[str, Any]],
    review: dict[str, Any] | None = None,
) -> HttpResponse:
    """The page of a question, an answer or a caption, or of its review."""
    start = {
        "job": described,
        "user": request.user.pk,
        "issues": issues,
        "review": review and review["url"],
        "editable": (review or described)["editable"],
    }
    return render_in_project(
        request, job.project, "annotator/writing.html", job=job, review=review, start=start
    )


def history(request: HttpRequest, job_id: int) -> HttpResponse:
    rows = Job.objects.select_related("image")
    job = access.fetch(access.signed_in(request), Role.AUDITOR, rows, pk=job_id)
    transitions, questions, captions = history_of(job)
    return render_in_project(
        request,
        job.project,
        "annotator/history.html",
        job=job,
        questions=questions,
        captions=captions,
        transitions=transitions,
    )


def imports(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    started = Import.objects.filter(project=project).exclude(state__in=["draft", "cancelled"])
    recent = list(started.select_related("created_by").order_by("-pk")[:10])
    return render_in_project(
        request,
        project,
        "annotator/imports.html",
        imports=recent,
        live=any(task.pending for task in recent),
        formats=FORMATS,
    )
