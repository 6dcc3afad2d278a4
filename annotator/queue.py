"""Hand jobs out, one holder each."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from annotator import history
from annotator.models import Batch, Job
from core.errors import Conflict
from core.models import User

LEASE = timedelta(minutes=15)
RETURNED_LEASE = timedelta(days=4)
ORDER = ("-priority", "image", "pk")
State = Job.State


def queue_lock(user: User) -> None:
    """Two clicks by one person must not take two jobs."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


@transaction.atomic
def job_next(
    *,
    project_id: int,
    user: User,
    after: int | None = None,
    swap: Callable[[Job], Job] | None = None,
) -> Job:
    """Returned work comes first, then the job in hand, then assigned ones, then open ones.

    `after` is the job in hand. The one to follow it is then only reserved, so that its photo can
    be fetched early: others pass it over for as long as they have a choice.
    `swap` may put another job in the place of one that is new to the person.
    """
    queue_lock(user)
    jobs = Job.objects.filter(project=project_id).exclude(pk=after or 0)
    own = jobs.filter(assignee=user, state__in=Job.EDITABLE).select_for_update(no_key=True)
    # Backwards through the alphabet, returned comes before claimed.
    held = own.exclude(state=State.OPEN).order_by(
        "-state", F("lease_until").asc(nulls_last=True), *ORDER
    )
    job = held.first() or own.order_by(*ORDER).first()
    taken_over = False
    if job is None:
        job = _free(jobs, user, steal=after is None)
        job = swap(job) if swap else job
        taken_over = job.assignee_id not in (None, user.pk)
        # What someone else began to write is not shown: each text is one person's own.
        job.assignee, job.active_seconds, job.text = user, 0, ""
    if after is None:
        job_hold(job)
    elif job.state == State.OPEN:
        job.lease_until = timezone.now() + LEASE
        job.save()
        if taken_over:
            history.transitions_record([job.pk], by=user, note="Reserved")
    return job


def _free(jobs: QuerySet[Job], user: User, *, steal: bool) -> Job:
    shared = jobs.exclude(kind=Job.Kind.TEST)
    unlocked = shared.select_for_update(no_key=True, skip_locked=True, of=["self"])
    # A lapsed claim goes back in line. Its own statement keeps both queries on the index.
    lapsed = unlocked.filter(state__in=(State.CLAIMED, State.RETURNED), lease_until__lt=Now())
    if ids := list(lapsed.values_list("pk", flat=True)):
        history.jobs_move(jobs.filter(pk__in=ids), by=None, note="Lapsed", state=State.OPEN)
    ready = unlocked.filter(_open_to(user), state=State.OPEN, image__photo__isnull=False)
    unreserved = ready.filter(Q(assignee=None) | Q(lease_until__lt=Now()))
    if job := unreserved.order_by(*ORDER).first() or (steal and ready.order_by(*ORDER).first()):
        return job
    left = shared.filter(_open_to(user), state__in=Job.EDITABLE)
    if left.filter(image__photo__isnull=False).exists():
        raise Conflict("held_by_others", "Other people hold all the remaining images. Try later.")
    if left.exists():
        raise Conflict("photos_missing", "The remaining images are waiting for their photos.")
    raise Conflict("all_done", "No image is left to annotate.")


def _open_to(user: User) -> Q:
    """A second opinion, another caption or another answer must come from another person."""
    own = Job.objects.filter(image=OuterRef("image"), assignee=user).exclude(pk=OuterRef("pk"))
    on_question = own.filter(Q(question=OuterRef("question")) | Q(pk=OuterRef("question")))
    return (
        Q(kind=Job.Kind.MAIN)
        | Q(~Exists(own.filter(state=State.SKIPPED)), kind=Job.Kind.QUESTION)
        | Q(~has_seen_image(user), kind=Job.Kind.OPINION)
        | Q(~Exists(own.filter(kind=Job.Kind.CAPTION)), kind=Job.Kind.CAPTION)
        | Q(~Exists(on_question.exclude(state=State.REMOVED)), kind=Job.Kind.ANSWER)
    )


def has_seen_image(user: User) -> Q:
    """Of a row with an `image`: whether the user holds, or has edited, a job on it."""
    held = Job.objects.filter(image=OuterRef("image"), assignee=user)
    edited = Batch.objects.filter(job__image=OuterRef("image"), author=user)
    return Q(Exists(held)) | Q(Exists(edited))


def job_hold(job: Job) -> None:
    """Save a locked job, with its assignee's claim begun or renewed."""
    now, begins = timezone.now(), job.state == State.OPEN
    if begins:
        job.state, job.touched_at = State.CLAIMED, now
    if begins or job.lease_until:
        job.lease_until = now + (RETURNED_LEASE if job.state == State.RETURNED else LEASE)
    job.save()
    if begins:
        history.transitions_record([job.pk], by=job.assignee)
