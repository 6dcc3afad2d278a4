from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from pydantic import BaseModel, Field, FiniteFloat
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import jobs, words
from annotator.endpoints.jobs import EditBatch, describe_job
from annotator.models import Job
from audit import issues, reviews, suspects
from audit.models import Issue, Review
from core import access
from core.api import Text, body
from core.errors import NotFound
from core.models import Role, User
from textocr.differences import Fault


class IssueBody(BaseModel):
    kind: Fault | Literal["other"]
    word_id: UUID | None = None
    place: Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)] | None = None
    text: Text = Field("", max_length=2000)


class ReplyBody(BaseModel):
    id: UUID
    text: Text = Field(max_length=2000)


class Decision(BaseModel):
    verdict: Literal["accepted", "returned"]
    revision: int
    dismiss: list[int] = []  # the suspects that the auditor saw, and left as they were


def review_get(user: User, review_id: int) -> Review:
    related = Review.objects.select_related("job__image", "job__assignee", "auditor")
    return access.fetch(user, Role.AUDITOR, related, pk=review_id)


def describe_review(review: Review, user: User) -> dict[str, Any]:
    """`before` is a resubmission's words as they were sent back."""
    job, is_open = describe_job(review.job, user), not review.verdict

    def words_at(revision: int) -> list[dict[str, Any]]:
        return words.describe(words.words_as_of(review.job_id, revision))

    if review.final_revision not in (None, review.job.revision):
        job["words"] = words_at(review.final_revision or 0)
    returned = reviews.revision_last_returned(review)
    doubts = suspects.suspects_open(review.project_id).filter(job=review.job_id)
    return {
        "id": review.pk,
        "url": review.get_absolute_url(),
        "verdict": review.verdict or None,
        "editable": review.auditor_id == user.pk and is_open,
        "job": job,
        "issues": issues.issues_describe(review.issues.all()),
        "earlier_issues": issues.issues_describe(issues.issues_current(review.job))
        if is_open
        else [],
        "before": None if returned is None else words_at(returned),
        "checked": review.job.checked >= review.revision,
        "suspects": [suspects.suspect_describe(s) for s in doubts.select_related("row") if is_open],
    }


@api_view(["POST"])
def next_review(request: Request, project_id: int) -> Response:
    user = access.signed_in(request)
    access.project(user, Role.AUDITOR, project_id)
    review = reviews.review_claim_next(project_id=project_id, auditor=user)
    return Response(describe_review(review, user))


@api_view(["POST"])
def review_of_job(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    access.fetch(user, Role.AUDITOR, Job.objects.all(), pk=job_id)
    review = reviews.review_claim(job_id=job_id, auditor=user)
    return Response(describe_review(review_get(user, review.pk), user))


@api_view(["GET"])
def review_detail(request: Request, review_id: int) -> Response:
    user = access.signed_in(request)
    return Response(describe_review(review_get(user, review_id), user))


@api_view(["POST"])
def review_renew(request: Request, review_id: int) -> Response:
    user = access.signed_in(request)
    reviews.review_renew(review=review_get(user, review_id), auditor=user)
    return Response(status=204)


@api_view(["POST"])
def review_edit(request: Request, review_id: int) -> Response:
    user = access.signed_in(request)
    review = review_get(user, review_id)
    edits = body(request, EditBatch).checked()
    return Response({"revision": reviews.review_edit(review=review, auditor=user, edits=edits)})


@api_view(["PUT", "DELETE"])
@transaction.atomic
def issue_set(request: Request, review_id: int, issue_id: UUID) -> Response:
    user = access.signed_in(request)
    review = review_get(user, review_id)
    reviews.review_renew(review=review, auditor=user)
    if request.method == "DELETE":
        review.issues.filter(pk=issue_id).delete()
    else:
        fields = dict(body(request, IssueBody))
        issues.issue_put(review=review, issue_id=issue_id, author=user, **fields)
    return Response(status=204)


@api_view(["POST"])
def review_decide(request: Request, review_id: int) -> Response:
    user = access.signed_in(request)
    review = review_get(user, review_id)
    decision = body(request, Decision)
    reviews.review_decide(
        review=review,
        auditor=user,
        verdict=Review.Verdict(decision.verdict),
        revision=decision.revision,
        dismiss=decision.dismiss,
    )
    return Response(status=204)


@api_view(["POST"])
def reply_add(request: Request, issue_id: UUID) -> Response:
    user = access.signed_in(request)
    issue = access.fetch(user, Role.ANNOTATOR, Issue.objects.all(), pk=issue_id)
    jobs.job_get(user=user, job_id=issue.job_id)
    is_annotator = access.role_of(user, issue.project_id) == Role.ANNOTATOR
    if is_annotator and not issues.issues_for_annotator().filter(pk=issue_id).exists():
        raise NotFound
    reply = body(request, ReplyBody)
    issues.reply_add(issue=issue, reply_id=reply.id, text=reply.text, author=user)
    return Response(status=204)


@api_view(["POST"])
def feedback_read(request: Request, job_id: int) -> Response:
    user = access.signed_in(request)
    jobs.job_get(user=user, job_id=job_id).submissions.filter(annotator=user).update(unread=False)
    return Response(status=204)
