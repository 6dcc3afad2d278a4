"""A job as the editor gets it: its words, the audit's feedback, and the machine's help."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from pydantic import BaseModel, Field

from annotator import jobs
from annotator.endpoints.jobs import LIMITS, describe_job, describe_photo
from annotator.guidelines import guidelines_version
from annotator.models import Job
from annotator.pages.work import render_writing
from audit import dealing, exams, issues
from core import access
from core.api import ID_LIMIT, Answer, Body, endpoint
from core.models import Role, User
from core.pages import render_in_project
from ml.assist import helping
from textocr.api.jobs import PhotoInfo, Work

_NO_HELP: dict[str, Any] = {"kinds": [], "suggestions": []}


class Upcoming(BaseModel):
    after: int = Field(gt=0, lt=ID_LIMIT)


def describe_work(job: Job, user: User) -> Answer[Work]:
    described = describe_job(job, user)
    current = issues.issues_current(job, for_auditor=not described["yours"])
    corrected = issues.other_job_corrected(job.project_id, user.pk, job.pk)
    return {
        **described,
        "help": helping.help_describe(job) if described["editable"] else _NO_HELP,
        "issues": issues.issues_describe(current),
        "exam": exams.exam_describe(job),
        "guidelines": guidelines_version(job.project_id),
        "corrected": corrected and reverse("job", args=[corrected]),
    }


@endpoint("POST", Role.ANNOTATOR)
def job_next(user: User, project_id: int) -> Answer[Work]:
    """Claim your next job, or get the one in hand. With none to give, a 409 says why."""
    access.project(user, Role.ANNOTATOR, project_id)
    return describe_work(dealing.job_deal(project_id=project_id, user=user), user)


@endpoint("POST", Role.ANNOTATOR)
def job_upcoming(user: User, project_id: int, body: Body[Upcoming]) -> Answer[PhotoInfo]:
    """Reserve the job to follow the one in hand, and say where its photo is."""
    access.project(user, Role.ANNOTATOR, project_id)
    return describe_photo(dealing.job_deal(project_id=project_id, user=user, after=body().after))


@endpoint("GET", Role.ANNOTATOR)
def job_detail(user: User, job_id: int) -> Answer[Work]:
    """A job with its words. Annotators get only their own."""
    return describe_work(jobs.job_get(user=user, job_id=job_id), user)


def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    """The editor. The job is in the page, so that nothing waits for a second request."""
    user = access.signed_in(request)
    job = jobs.job_get(user=user, job_id=job_id)
    described = describe_work(job, user)
    if job.is_written:
        return render_writing(request, job, described, described["issues"])
    start = {"job": described, "user": user.pk, "limits": LIMITS}
    return render_in_project(
        request,
        job.project,
        "annotator/editor.html",
        job=job,
        start=start,
        editable=jobs.job_is_editable(job, user),
    )
