"""The log of who did what: changes from `core.activity`, and people's work from job histories."""

from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from pydantic import Field

from annotator.models import Job, Transition
from core import access, paging
from core.api import Answer, Query, Text, endpoint
from core.identity.people import require_site_admin
from core.models import Activity, Project, Role, User
from core.pages import query as page_query
from core.pages import render_in_project
from textocr.api.activity import Deed
from textocr.api.common import Page

_VERBS = {
    Job.State.OPEN: "Put in the queue",
    Job.State.CLAIMED: "Took",
    Job.State.SUBMITTED: "Submitted",
    Job.State.RETURNED: "Returned",
    Job.State.ACCEPTED: "Accepted",
    Job.State.SKIPPED: "Skipped",
    Job.State.REMOVED: "Removed",
}


class SiteLog(paging.Paging):
    by: Text = Field("", description="A user name.")


class ProjectLog(SiteLog):
    show: Literal["changes", "work"] = Field(
        "changes", description="Changes to the project, or each step of people's work on images."
    )


def _change(row: Activity) -> dict[str, Any]:
    return {
        **_when(row),
        "project": row.project and row.project.name,
        "text": row.text,
        "url": None,
    }


def _step(row: Transition) -> dict[str, Any]:
    job, state = row.job, Job.State(row.state)
    what = job.image.name if job.kind == Job.Kind.MAIN else f"{job.image.name} ({job.kind})"
    if row.holder and row.holder != row.by and state == Job.State.CLAIMED:
        text = f"Assigned {what} to {row.holder.username}"
    elif row.holder != row.by and state == Job.State.SUBMITTED:
        text = f"Sent {what} to audit"
    elif row.holder and state == Job.State.OPEN:
        text = f"Took {what} next"
    else:
        text = f"{_VERBS[state]} {what}"
    return {
        **_when(row),
        "project": row.project.name,
        "text": f"{text}: {row.note}" if row.note else text,
        "url": reverse("history", args=[job.pk]),
    }


def _when(row: Activity | Transition) -> dict[str, Any]:
    return {"id": row.pk, "at": row.at, "by": row.by and row.by.username}


def _log(request: HttpRequest, wanted: SiteLog, project: Project | None) -> Answer[Page[Deed]]:
    is_work = isinstance(wanted, ProjectLog) and wanted.show == "work"
    rows: QuerySet[Any] = (
        Transition.objects.filter(by__isnull=False).select_related("job__image", "holder")
        if is_work
        else Activity.objects.all()
    )
    if project:
        rows = rows.filter(project=project)
    if wanted.by:
        person = User.objects.filter(username=wanted.by).first()
        rows = rows.filter(by=person) if person else rows.none()
    describe: Any = _step if is_work else _change
    return paging.by_id(request, wanted, rows.select_related("by", "project"), describe, "-pk")


@endpoint("GET", Role.ADMIN)
def activity_list(
    request: HttpRequest, user: User, project_id: int, query: Query[ProjectLog]
) -> Answer[Page[Deed]]:
    """Who did what in a project, newest first."""
    project = access.project(user, Role.ADMIN, project_id)
    return _log(request, query(), project)


@endpoint("GET")
def site_activity_list(
    request: HttpRequest, user: User, query: Query[SiteLog]
) -> Answer[Page[Deed]]:
    """For site admins: sign-ins, accounts, backups and every project's changes, newest first."""
    require_site_admin(user)
    return _log(request, query(), None)


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    wanted = page_query(request, ProjectLog)
    log = _log(request, wanted, project)
    return render_in_project(request, project, "activity.html", log=log, wanted=wanted)


def site_page(request: HttpRequest) -> HttpResponse:
    require_site_admin(access.signed_in(request))
    wanted = page_query(request, SiteLog)
    return render(request, "activity.html", {"log": _log(request, wanted, None), "wanted": wanted})
