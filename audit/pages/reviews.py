from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field

from annotator.endpoints.jobs import LIMITS
from annotator.models import Job
from annotator.pages.work import render_writing
from audit import suspects
from audit.endpoints.reviews import describe_review, review_get
from audit.issues import OTHER
from audit.models import Submission, Suspect
from audit.scorecards import agreement_sums
from core import access
from core.models import Role
from core.pages import query, render_in_project
from textocr.differences import Agreement, Fault

_PER_PAGE = 60


class _Page(BaseModel):
    before: int = Field(2**63 - 1, ge=0, lt=2**63)


def review(request: HttpRequest, review_id: int) -> HttpResponse:
    user = access.signed_in(request)
    review = review_get(user, review_id)
    described = describe_review(review, user)
    if review.job.is_written:
        shown = described["earlier_issues"] or described["issues"]
        return render_writing(request, review.job, described["job"], shown, described)
    start = {"review": described, "user": user.pk, "limits": LIMITS}
    return render_in_project(
        request,
        review.project,
        "audit/review.html",
        review=review,
        job=review.job,
        start=start,
        editable=described["editable"],
        kinds=[*Fault, OTHER],
    )


def consensus(request: HttpRequest, project_id: int) -> HttpResponse:
    """Each second opinion, newest first, with how far it agrees and what is left to settle."""
    project = access.project(access.signed_in(request), Role.AUDITOR, project_id)
    opinions = Submission.objects.filter(project=project, outcome=Submission.Outcome.COMPARED)
    earlier = opinions.filter(pk__lt=query(request, _Page).before).order_by("-pk")
    page = list(earlier.select_related("annotator", "job__image")[: _PER_PAGE + 1])
    on_page = project.jobs.filter(kind=Job.Kind.MAIN, image__in=[s.job.image_id for s in page])
    mains = {job.image_id: job for job in on_page.select_related("assignee")}
    unsettled = suspects.suspects_open(project.pk).filter(
        source=Suspect.Source.CONSENSUS, job__in=mains.values()
    )
    counts = dict(unsettled.order_by().values_list("job").annotate(count=Count("*")))
    rows = [
        (
            opinion,
            main := mains[opinion.job.image_id],
            Agreement(*opinion.agreement or ()),
            counts.get(main.pk, 0),
        )
        for opinion in page[:_PER_PAGE]
    ]
    return render_in_project(
        request,
        project,
        "audit/consensus.html",
        rows=rows,
        whole=Agreement(*opinions.aggregate(**agreement_sums("all", Q())).values()),
        waiting=project.jobs.filter(kind=Job.Kind.OPINION, state__in=Job.EDITABLE).count(),
        more=page[-2].pk if len(page) > _PER_PAGE else None,
    )
