"""Issues and their threads."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.query import EmptyQuerySet

from annotator import words
from annotator.models import Job
from audit.models import Issue, Reply, Review, Submission
from core import compiled
from core.errors import Conflict
from core.models import User
from textocr import differences
from textocr.differences import Fault, Match
from textocr.errors import InputError
from textocr.word import Word

OTHER = "other"


def submission_of(job_id: int) -> Submission | None:
    return Submission.objects.filter(job=job_id).order_by("pk").last()


def issues_of_matches(
    matches: Sequence[Match],
    given: Mapping[str, Word],
    right: Sequence[Word],
    *,
    job: Job,
    right_ids: Sequence[str] | None = None,
    **fields: Any,
) -> None:
    """An issue for each fault, pinned to the given word or, with `right_ids`, the right one."""
    ids, before = list(given), list(given.values())
    made = []
    for was, now, fault in matches:
        if fault:
            pins, pinned = (ids, was) if right_ids is None else (right_ids, now)
            made.append(
                Issue(
                    project_id=job.project_id,
                    job=job,
                    kind=fault,
                    word_id=None if pinned is None else pins[pinned],
                    given=None if was is None else before[was].fields(),
                    right=None if now is None else right[now].fields(),
                    **fields,
                )
            )
    Issue.objects.bulk_create(made)


def issues_of_corrections(review: Review, job: Job) -> None:
    """Say what the auditor changed, for the annotator to see. It takes the place of a bare mark."""
    if job.revision == review.revision:
        return
    before, after = words.words_as_of(job.pk, review.revision), words.words_of(job)
    was = {word_id: word for word_id, word in before.items() if after.get(word_id) != word}
    now = {word_id: word for word_id, word in after.items() if before.get(word_id) != word}
    old, new = list(was.values()), list(now.values())
    matches = [
        match._replace(
            fault=match.fault or _lesser_fault(old[match.given or 0], new[match.right or 0])
        )
        for match in differences.compare(old, new, tight=0.999)
    ]
    review.issues.filter(word_id__in=was, text="", replies=None).delete()
    made = {"review": review, "author": review.auditor, "submission": submission_of(job.pk)}
    issues_of_matches(matches, was, new, job=job, right_ids=list(now), **made)


def _lesser_fault(old: Word, new: Word) -> Fault:
    """Of a change that would not count against anyone in a comparison."""
    return Fault.LEGIBILITY if old.legibility != new.legibility else Fault.DIRECTION


def issue_put(*, review: Review, issue_id: UUID, author: User, **fields: Any) -> None:
    """The caller holds the review. The client chooses the id, so a repeat changes nothing."""
    word_id = fields["word_id"]
    if word_id and not review.job.word_rows.filter(word_id=word_id).exists():
        raise InputError("This image has no such word.")
    if Issue.objects.filter(pk=issue_id).exclude(review=review).exists():
        raise Conflict("id_taken", "That is the id of another review's issue.")
    about = {"project_id": review.project_id, "job_id": review.job_id, "author": author}
    review.issues.update_or_create(
        pk=issue_id, defaults={**about, **fields, "submission": submission_of(review.job_id)}
    )


def reply_add(*, issue: Issue, reply_id: UUID, text: str, author: User) -> None:
    if not text.strip():
        raise InputError("A reply cannot be empty.")
    reply = Reply(pk=reply_id, issue=issue, text=text.strip(), author=author)
    Reply.objects.bulk_create([reply], ignore_conflicts=True)


def issues_for_annotator() -> QuerySet[Issue]:
    """Not those of a review that is still open, and never the answers of hidden gold."""
    decided = Q(review__isnull=False) & ~Q(review__verdict="")
    return Issue.objects.filter(decided | Q(job__trial__exam__isnull=False))


def issues_current(job: Job, *, for_auditor: bool = False) -> QuerySet[Issue]:
    """All but those of a return that has since been audited again; or a test's faults."""
    if job.kind == Job.Kind.TEST:
        return (Issue.objects if for_auditor else issues_for_annotator()).filter(job=job)
    if not job.audited:
        return Issue.objects.none()
    audits = job.reviews.filter(verdict__in=(Review.Verdict.ACCEPTED, Review.Verdict.RETURNED))
    earlier = audits.order_by("-decided_at", "-pk").values_list("verdict", "decided_at")[1:]
    dealt_with = next((at for verdict, at in earlier if verdict == Review.Verdict.RETURNED), None)
    found = issues_for_annotator().filter(job=job)
    return found.filter(review__decided_at__gt=dealt_with) if dealt_with else found


def _unread(project_id: int, user: User | int) -> QuerySet[Submission]:
    """Corrected work that is still the user's. Not a join, which may start from all their jobs."""
    holder = Job.objects.filter(pk=OuterRef("job")).values("assignee")
    own = Submission.objects.filter(project=project_id, annotator=user, unread=True)
    return own.filter(annotator=Subquery(holder))


def jobs_corrected(project_id: int, user: User) -> QuerySet[Job]:
    """The user's accepted work whose corrections they have not yet looked at."""
    return Job.objects.filter(pk__in=_unread(project_id, user).values("job")).order_by("image")


@compiled.first
def corrected_first(project_id: int, user_id: int) -> QuerySet[User, list[int]]:
    unread = _unread(project_id, user_id).order_by("job").distinct("job").values("job")[:2]
    return User.objects.filter(pk=user_id).values_list(ArraySubquery(unread), flat=True)


def other_job_corrected(job: Job, user: User) -> int | None:
    """The id of one of `jobs_corrected` that is not this one."""
    return next((pk for pk in corrected_first(job.project_id, user.pk) or () if pk != job.pk), None)


def issues_describe(issues: QuerySet[Issue]) -> list[dict[str, Any]]:
    if isinstance(issues, EmptyQuerySet):
        return []  # most jobs; building the query below would take as long as opening one
    replies = Prefetch("replies", Reply.objects.select_related("author").order_by("created_at"))
    shown = "id", "kind", "word_id", "place", "text", "given", "right"
    return [
        {
            **{name: getattr(issue, name) for name in shown},
            "by": issue.author and issue.author.username,
            "replies": [{"by": r.author.username, "text": r.text} for r in issue.replies.all()],
        }
        for issue in issues.select_related("author")
        .prefetch_related(replies)
        .order_by("created_at", "pk")
    ]
