"""The pages that draw on several apps."""

from functools import partial

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.jobs import job_counts
from annotator.models import Export, Job
from audit import exams, gold, scorecards
from audit.issues import jobs_corrected
from audit.models import Policy
from audit.reviews import jobs_auditable
from core import access
from core.models import Role
from core.pages import render_in_project
from ml.assist import helping, sweeps
from ml.assist.models import Assistance
from ml.runs.answering.asks import runs_askable


def projects(request: HttpRequest) -> HttpResponse:
    visible = list(access.projects_of(access.signed_in(request)))
    tally = (
        Job.objects.filter(project__in=visible, kind=Job.Kind.MAIN)
        .exclude(state=Job.State.REMOVED)
        .values("project")
    )
    counts = {
        row["project"]: row
        for row in tally.annotate(images=Count("*"), accepted=Count("state", Q(state="accepted")))
    }
    rows = [(project, counts.get(project.pk)) for project in visible]
    return render(request, "projects.html", {"rows": rows})


def project(request: HttpRequest, project_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(user, Role.ANNOTATOR, project_id)
    counts = job_counts(project.jobs.filter(kind=Job.Kind.MAIN))
    own, policy = project.jobs.filter(assignee=user), Policy.of(project.pk)
    exam_due = exams.exam_is_due(policy, user)
    ready = Export.objects.filter(project=project, state=Export.State.SUCCEEDED)
    returned = own.filter(state=Job.State.RETURNED).order_by("image")
    return render_in_project(
        request,
        project,
        "project.html",
        counts=counts,
        total=sum(counts.values()),
        own=job_counts(own),
        exam_due=exam_due,
        exam=exam_due and exams.exam_of(project.pk, user),
        policy=policy,
        returned=returned.select_related("image", "assignee")[:12],
        corrected=jobs_corrected(project.pk, user).select_related("image", "assignee")[:12],
        # The template calls these only for those who may see them.
        auditable=jobs_auditable(project_id=project.pk, auditor=user).count,
        exams_failed=exams.exams_failed(project.pk).count,
        askable=runs_askable(project.pk).defer("curve", "examples", "report").first(),
        progress=partial(scorecards.progress, project, counts),
        export=ready.order_by("number").last,
    )


def settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    return render_in_project(
        request,
        project,
        "settings.html",
        policy=Policy.of(project.pk),
        assistance=Assistance.of(project.pk),
        spotters=helping.spotters(project.pk).select_related("export").order_by("-pk"),
        sweep=sweeps.sweep_latest(project.pk),
        exam_gold=gold.gold_usable(project.pk, "exam").count(),
        hidden_gold=gold.gold_usable(project.pk, "hidden").count(),
    )
