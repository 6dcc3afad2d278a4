"""A job as the editor gets it: its words, the audit's feedback, and the machine's help."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from pydantic import BaseModel, Field

from annotator import jobs
from annotator.endpoints.jobs import LIMITS, describe_job, describe_photo
from annotator.guidelines import guidelines_version, version_newest
from annotator.models import Job
from annotator.pages.work import render_writing
from audit import dealing, exams, issues
from audit.models import policy_stored
from core import access, compiled
from core.api import ID_LIMIT, Answer, Body, endpoint
from core.models import Role, User
from core.pages import render_in_project
from ml.assist import helping
from ml.assist.models import assistance_stored
from textocr.api.jobs import PhotoInfo, Work

_NO_HELP: dict[str, Any] = {"kinds": [], "suggestions": []}
# What is read of a project to deal a job, and to describe one.
_DEALING = access.project_row, policy_stored, exams.exam_candidate
_DESCRIBING = assistance_stored, version_newest, issues.corrected_first


class Upcoming(BaseModel):
    after: int = Field(gt=0, lt=ID_LIMIT)


def describe_work(job: Job, user: User) -> Answer[Work]:
    described = describe_job(job, user)
    current = issues.issues_current(job, for_auditor=not described["yours"])
    corrected = issues.other_job_corrected(job, user)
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
    with compiled.foreseeing(*_DEALING, *_DESCRIBING, project_id=project_id, user_id=user.pk):
        access.project(user, Role.ANNOTATOR, project_id)
        with dealing.job_dealt(project_id=project_id, user=user) as job:
            return describe_work(job, user)


@endpoint("POST", Role.ANNOTATOR)
def job_upcoming(user: User, project_id: int, body: Body[Upcoming]) -> Answer[PhotoInfo]:
    """Reserve the job to follow the one in hand, and say where its photo is."""
    access.project(user, Role.ANNOTATOR, project_id)
    with dealing.job_dealt(project_id=project_id, user=user, after=body().after) as job:
        return describe_photo(job)


@endpoint("GET", Role.ANNOTATOR)
def job_detail(user: User, job_id: int) -> Answer[Work]:
    """A job with its words. Annotators get only their own."""
    job = jobs.job_get(user=user, job_id=job_id)
    with compiled.foreseeing(*_DESCRIBING, project_id=job.project_id, user_id=user.pk):
        return describe_work(job, user)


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
