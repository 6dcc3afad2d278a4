"""Take a submission, correct it or raise issues, and accept or return it."""

import uuid
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from annotator import jobs, words
from annotator.history import locked_ids
from annotator.models import Job
from audit import consensus, issues, sampling, suspects
from audit.models import Issue, Review, Submission
from core import rows
from core.errors import Conflict
from core.models import User
from textocr import rules
from textocr.errors import InputError
from textocr.word import Word

LEASE = timedelta(minutes=15)
Verdict = Review.Verdict


def jobs_waiting(project_id: int) -> QuerySet[Job]:
    return Job.objects.filter(project=project_id, kind__in=Job.AUDITED, state=Job.State.SUBMITTED)


def jobs_auditable(*, project_id: int, auditor: User) -> QuerySet[Job]:
    """Submitted jobs, the most doubtful and then the oldest first. Nobody audits their own work."""
    waiting = jobs_waiting(project_id) & jobs.jobs_by_others(auditor)
    return waiting.order_by("-suspicion", "submitted_at", "image")


def _held_by_another(auditor: User) -> Exists:
    held = Review.objects.filter(job=OuterRef("pk"), verdict="", lease_until__gt=Now())
    return Exists(held.exclude(auditor=auditor))


@transaction.atomic
def review_claim_next(*, project_id: int, auditor: User) -> Review:
    """The review in hand, or else one of the first submission that nobody is looking at."""
    in_hand = Review.objects.filter(project=project_id, auditor=auditor, verdict="")
    waiting = jobs_auditable(project_id=project_id, auditor=auditor)
    if job_id := waiting.filter(pk__in=in_hand.values("job")).values_list("pk", flat=True).first():
        return review_claim(job_id=job_id, auditor=auditor)
    with_photo = waiting.filter(image__photo__isnull=False)
    ready = with_photo.exclude(consensus.awaits_opinions())
    free = ready.filter(~_held_by_another(auditor))
    while job := free.select_for_update(no_key=True, skip_locked=True, of=["self"]).first():
        try:
            return review_claim(job_id=job.pk, auditor=auditor)
        except Conflict:
            free = free.exclude(pk=job.pk)  # taken between this statement's snapshot and its lock
    # Each names its own cause, or a submission that arrives meanwhile would pass for the next.
    unseen, own = (
        waiting.filter(image__photo=None),
        jobs_waiting(project_id).exclude(pk__in=waiting),
    )
    for left, code, message in (
        (ready, "held_by_others", "Other auditors hold all the remaining submissions."),
        (
            with_photo.filter(consensus.awaits_opinions()),
            "awaiting_opinions",
            "The remaining submissions await a second opinion.",
        ),
        (unseen, "photos_missing", "The remaining submissions are waiting for their photos."),
        (own, "only_own_work", "Someone else must audit your own work."),
    ):
        if left.exists():
            raise Conflict(code, message)
    raise Conflict("all_done", "No submission is waiting for audit.")


def job_to_audit(job_id: int, auditor: User) -> Job:
    """Locked, if this person may audit it now."""
    job = jobs.job_locked(job_id)
    if job.state not in Job.FINISHED or job.kind not in Job.AUDITED:
        raise Conflict("not_submitted", "This image has not been submitted for audit.")
    if not jobs.jobs_by_others(auditor).filter(pk=job_id).exists():
        raise Conflict("own_work", "You worked on this image, so someone else must audit it.")
    if Job.objects.filter(_held_by_another(auditor), pk=job_id).exists():
        raise Conflict("held_by_others", "Another auditor is reviewing this image.")
    return job


@transaction.atomic
def review_claim(*, job_id: int, auditor: User) -> Review:
    """A lapsed review passes on with its issues and corrections. Accepted work is reopened."""
    job = job_to_audit(job_id, auditor)
    jobs.job_reopen(job=job, by=auditor, note="Reopened for audit")
    Job.objects.filter(pk=job_id).update(audited=True)
    claim = {"auditor": auditor, "lease_until": timezone.now() + LEASE}
    return job.reviews.update_or_create(
        project_id=job.project_id,
        verdict="",
        defaults=claim,
        create_defaults={**claim, "revision": job.revision},
    )[0]


@transaction.atomic
def review_renew(*, review: Review, auditor: User) -> Job:
    # The job first, as `review_claim` does, so that the two cannot deadlock.
    job = jobs.job_locked(review.job_id)
    held = Review.objects.filter(pk=review.pk, auditor=auditor, verdict="")
    if not held.update(lease_until=Now() + LEASE):
        raise Conflict("not_yours", "This review is finished, or another auditor has taken it.")
    if job.state != Job.State.SUBMITTED:
        raise Conflict("not_submitted", "This image is no longer waiting for audit.")
    return job


@transaction.atomic
def review_edit(*, review: Review, auditor: User, edits: jobs.Edits) -> int:
    """Correct words on the spot. As with `jobs.job_edit`, a repeated batch changes nothing."""
    job = jobs.job_locked(review.job_id)
    if (earlier := jobs.revision_made_by(job, edits, auditor)) is not None:
        return earlier
    review_renew(review=review, auditor=auditor)
    jobs.job_revise(job, edits, auditor, correction=True)
    job.save()
    return job.revision


@transaction.atomic
def review_decide(
    *, review: Review, auditor: User, verdict: Verdict, revision: int, dismiss: Collection[int] = ()
) -> None:
    """A repeat, as after an answer that was lost, changes nothing."""
    jobs.job_locked(review.job_id)
    same = {"auditor": auditor, "verdict": verdict, "final_revision": revision}
    if Review.objects.filter(pk=review.pk, **same).exists():
        return
    job = review_renew(review=review, auditor=auditor)
    jobs.job_check_revision(job, revision)
    issues.issues_of_corrections(review, job)
    suspects.suspects_dismiss(job, dismiss, auditor, since=review.revision)
    if verdict == Verdict.RETURNED:
        if not review.issues.exists():
            raise InputError("Say what should change: raise an issue on a word, or on the image.")
        jobs.jobs_return(project_id=job.project_id, job_ids=[job.pk], by=auditor)
    else:
        if job.revision != review.revision:
            jobs.job_check_finished(job)
        sampling.job_pass(job, auditor)
    _close(Review.objects.filter(pk=review.pk), verdict, job.revision)
    sampling.submission_judge(job.pk, Submission.Outcome(verdict))


def _close(reviews: QuerySet[Review], verdict: Verdict, revision: int) -> None:
    reviews.update(verdict=verdict, decided_at=timezone.now(), final_revision=revision)


def _blocking(word: Word) -> list[rules.Breach]:
    return [breach for breach in rules.breaches([word])[0] if breach in rules.BLOCKING]


@transaction.atomic
def word_correct(
    *, job_id: int, word_id: uuid.UUID, word: Word | None, auditor: User, suggested: bool = False
) -> None:
    """One word, outside a review. Accepted work is reopened for it, and accepted again."""
    job = job_to_audit(job_id, auditor)
    if job.reviews.filter(verdict="").exists():
        raise Conflict("in_review", "This image is under review. Open it, and correct it there.")
    old = words.words_of(job).get(str(word_id))
    if word and (new := set(_blocking(word)) - set(_blocking(old) if old else ())):
        raise InputError(rules.ADVICE[new.pop()])
    was_accepted, before = job.state == Job.State.ACCEPTED, job.revision
    jobs.job_reopen(job=job, by=auditor, note="Reopened to correct a word")
    edits = jobs.Edits(uuid.uuid4(), before, {word_id: word}, [word_id] if suggested else [])
    jobs.job_revise(job, edits, auditor, correction=True)
    job.audited = True
    job.save()
    review = job.reviews.create(
        project_id=job.project_id, revision=before, auditor=auditor, lease_until=Now()
    )
    issues.issues_of_corrections(review, job)
    _close(Review.objects.filter(pk=review.pk), Verdict.CORRECTED, job.revision)
    suspects.suspects_tidy(job, since=before)
    if was_accepted:
        jobs.job_accept(job=job, by=auditor, audited=job.passed_audit)
        job.submissions.filter(issues__review=review).update(unread=True)


@transaction.atomic
def jobs_reopen(*, chosen: QuerySet[Job], project_id: int, reason: str, by: User) -> int:
    """Return finished jobs together. Each gets a review, which puts the reason on record."""
    if not reason.strip():
        raise InputError("Say what should change, for the annotators to see.")
    ids = locked_ids(chosen.filter(state__in=Job.FINISHED))
    now = timezone.now()
    decided = {"verdict": Verdict.RETURNED, "decided_at": now, "lease_until": now, "auditor": by}
    begun = {review.job_id: review for review in Review.objects.filter(job__in=ids, verdict="")}
    for review in begun.values():
        issues.issues_of_corrections(review, review.job)
    made = [
        Review(
            pk=begun[job].pk if job in begun else None,
            project_id=project_id,
            job_id=job,
            revision=begun[job].revision if job in begun else revision,
            final_revision=revision,
            **decided,
        )
        for job, revision in Job.objects.filter(pk__in=ids).values_list("pk", "revision")
    ]
    # A review in progress ends here, and its issues go back with the job.
    rows.update([review for review in made if review.pk])
    rows.insert([review for review in made if not review.pk])
    about = {"project_id": project_id, "kind": issues.OTHER, "text": reason, "author": by}
    rows.append([Issue(review_id=r.pk, job_id=r.job_id, **about) for r in made])
    for job_id in Submission.objects.filter(job__in=ids, outcome="").values_list("job", flat=True):
        sampling.submission_judge(job_id, Submission.Outcome.RETURNED)
    return jobs.jobs_return(project_id=project_id, job_ids=ids, by=by)


def revision_last_returned(review: Review) -> int | None:
    """If this is a review of a resubmission: the job as it was sent back."""
    earlier = review.job.reviews.filter(pk__lt=review.pk).exclude(verdict=Verdict.CORRECTED)
    last = earlier.order_by("pk").last()
    return last.final_revision if last and last.verdict == Verdict.RETURNED else None
