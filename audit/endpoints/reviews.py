from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from pydantic import BaseModel, Field, FiniteFloat

from annotator import jobs, words
from annotator.endpoints.jobs import EditBatch, describe_job
from annotator.models import Job
from audit import issues, reviews, suspects
from audit.models import Issue, Review
from core import access
from core.api import (
    Answer,
    Body,
    Id,
    Number,
    Text,
    endpoint,
)
from core.errors import NotFound
from core.models import Role, User
from textocr.api.audit import ReviewInfo
from textocr.api.jobs import Saved
from textocr.differences import Fault


class NewIssue(BaseModel):
    kind: Fault | Literal["other"]
    word_id: UUID | None = None
    place: Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)] | None = None
    text: Text = Field("", max_length=2000)


class NewReply(BaseModel):
    id: UUID
    text: Text = Field(max_length=2000)


class Decision(BaseModel):
    verdict: Literal["accepted", "returned"]
    revision: Number
    dismiss: list[Id] = Field([], description="The suspects that you saw, and left as they were.")


def review_get(user: User, review_id: int) -> Review:
    related = Review.objects.select_related("job__image", "job__assignee", "auditor")
    return access.fetch(user, Role.AUDITOR, related, pk=review_id)


def describe_review(review: Review, user: User) -> Answer[ReviewInfo]:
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


@endpoint("POST", Role.AUDITOR)
def review_next(user: User, project_id: int) -> Answer[ReviewInfo]:
    """Take the next submission to audit, or get the one in hand. With none, a 409 says why."""
    access.project(user, Role.AUDITOR, project_id)
    return describe_review(reviews.review_claim_next(project_id=project_id, auditor=user), user)


@endpoint("POST", Role.AUDITOR)
def review_of_job(user: User, job_id: int) -> Answer[ReviewInfo]:
    """Take this job to audit. An accepted one is reopened."""
    access.fetch(user, Role.AUDITOR, Job.objects.all(), pk=job_id)
    review = reviews.review_claim(job_id=job_id, auditor=user)
    return describe_review(review_get(user, review.pk), user)


@endpoint("GET", Role.AUDITOR)
def review_detail(user: User, review_id: int) -> Answer[ReviewInfo]:
    """A review, with its job, issues and suspects."""
    return describe_review(review_get(user, review_id), user)


@endpoint("POST", Role.AUDITOR)
def review_renew(user: User, review_id: int) -> None:
    """Renew your claim on a review."""
    reviews.review_renew(review=review_get(user, review_id), auditor=user)


@endpoint("POST", Role.AUDITOR)
def review_edit(user: User, review_id: int, body: Body[EditBatch]) -> Answer[Saved]:
    """Correct words in a review that you hold, with a batch as for `job_edit`."""
    review = review_get(user, review_id)
    return {"revision": reviews.review_edit(review=review, auditor=user, edits=body().checked())}


@endpoint("PUT", Role.AUDITOR)
@transaction.atomic
def issue_set(user: User, review_id: int, issue_id: UUID, body: Body[NewIssue]) -> None:
    """Raise or change an issue, under an id that you choose."""
    review = review_get(user, review_id)
    reviews.review_renew(review=review, auditor=user)
    issues.issue_put(review=review, issue_id=issue_id, author=user, **dict(body()))


@endpoint("DELETE", Role.AUDITOR)
@transaction.atomic
def issue_remove(user: User, review_id: int, issue_id: UUID) -> None:
    """Withdraw an issue of a review that you hold."""
    review = review_get(user, review_id)
    reviews.review_renew(review=review, auditor=user)
    review.issues.filter(pk=issue_id).delete()


@endpoint("POST", Role.AUDITOR)
def review_decide(user: User, review_id: int, body: Body[Decision]) -> None:
    """Accept the job, or return it with its issues."""
    review, decision = review_get(user, review_id), body()
    reviews.review_decide(
        review=review,
        auditor=user,
        verdict=Review.Verdict(decision.verdict),
        revision=decision.revision,
        dismiss=decision.dismiss,
    )


@endpoint("POST", Role.ANNOTATOR)
def reply_add(user: User, issue_id: UUID, body: Body[NewReply]) -> None:
    """Reply to an issue, under an id that you choose."""
    issue = access.fetch(user, Role.ANNOTATOR, Issue.objects.all(), pk=issue_id)
    jobs.job_get(user=user, job_id=issue.job_id)
    is_annotator = access.role_of(user, issue.project_id) == Role.ANNOTATOR
    if is_annotator and not issues.issues_for_annotator().filter(pk=issue_id).exists():
        raise NotFound
    reply = body()
    issues.reply_add(issue=issue, reply_id=reply.id, text=reply.text, author=user)


@endpoint("POST", Role.ANNOTATOR)
def feedback_read(user: User, job_id: int) -> None:
    """Say that you have seen the corrections to your job."""
    jobs.job_get(user=user, job_id=job_id).submissions.filter(annotator=user).update(unread=False)
