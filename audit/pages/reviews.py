from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel

from annotator.endpoints.jobs import LIMITS
from annotator.pages.work import render_writing
from audit.endpoints.reviews import describe_review, review_get
from audit.issues import OTHER
from audit.opinions import opinions_page
from core import access
from core.api import Id
from core.models import Role
from core.pages import query, render_in_project
from textocr.differences import Fault

_PER_PAGE = 60


class _Page(BaseModel):
    before: Id = 0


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
    project = access.project(access.signed_in(request), Role.AUDITOR, project_id)
    opinions = opinions_page(project, query(request, _Page).before, _PER_PAGE)
    return render_in_project(request, project, "audit/consensus.html", **opinions._asdict())
