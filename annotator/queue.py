"""Hand jobs out, one holder each."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Now
from django.utils import timezone

from annotator import history
from annotator.models import Batch, Job
from core import compiled, rows
from core.errors import Conflict
from core.models import User

LEASE = timedelta(minutes=15)
RETURNED_LEASE = timedelta(days=4)
ORDER = ("-priority", "image", "pk")
State = Job.State


@compiled.first
def _user_locked(user_id: int) -> QuerySet[User, int]:
    return (
        User.objects.select_for_update(no_key=True).filter(pk=user_id).values_list("pk", flat=True)
    )


def queue_lock(user: User) -> None:
    """Two clicks by one person must not take two jobs."""
    _user_locked(user.pk)


@transaction.atomic(savepoint=False)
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
    held = after or 0
    with compiled.foreseeing(_own, _any_lapsed, project_id=project_id, user_id=user.pk, after=held):
        own = _own(project_id, user.pk, held)
        job = own or _free(project_id, user.pk, held)
    taken_over = False
    if not own:
        job = swap(job) if swap else job
        taken_over = job.assignee_id not in (None, user.pk)
        # What someone else began to write is not shown: each text is one person's own.
        job.assignee, job.active_seconds, job.text = user, 0, ""
    if after is None:
        job_hold(job)
    elif job.state == State.OPEN:
        job.lease_until = timezone.now() + LEASE
        if taken_over:
            history.job_save(job, by=user, note="Reserved")
        else:
            rows.update([job])
    return job


@compiled.first
def _own(project_id: int, user_id: int, after: int) -> QuerySet[Job]:
    own = Job.objects.filter(project=project_id, assignee=user_id, state__in=Job.EDITABLE)
    urgency = Case(When(state=State.RETURNED, then=0), When(state=State.CLAIMED, then=1), default=2)
    due = Case(When(~Q(state=State.OPEN), then="lease_until")).asc(nulls_last=True)
    locked = own.exclude(pk=after).select_for_update(no_key=True, of=["self"])
    return locked.select_related("image").order_by(urgency, due, *ORDER)


def _shared(project_id: int, after: int) -> QuerySet[Job]:
    return Job.objects.filter(project=project_id).exclude(pk=after).exclude(kind=Job.Kind.TEST)


def _unlocked(project_id: int, after: int) -> QuerySet[Job]:
    return _shared(project_id, after).select_for_update(no_key=True, skip_locked=True, of=["self"])


def _lapsed(jobs: QuerySet[Job]) -> QuerySet[Job, int]:
    held = jobs.filter(state__in=(State.CLAIMED, State.RETURNED))
    return held.filter(lease_until__lt=Now()).values_list("pk", flat=True)


@compiled.first
def _any_lapsed(project_id: int, after: int) -> QuerySet[Job, int]:
    return _lapsed(_shared(project_id, after))


def _ready(project_id: int, user_id: int, after: int) -> QuerySet[Job]:
    waiting = _unlocked(project_id, after).filter(state=State.OPEN, image__photo__isnull=False)
    return waiting.filter(_open_to(user_id)).select_related("image").order_by(*ORDER)


@compiled.first
def _unreserved(project_id: int, user_id: int, after: int) -> QuerySet[Job]:
    return _ready(project_id, user_id, after).filter(Q(assignee=None) | Q(lease_until__lt=Now()))


def _free(project_id: int, user_id: int, after: int) -> Job:
    """Someone else's reservation is taken only by a person who has no job in hand."""
    # A lapsed claim goes back in line. Its own statement keeps both queries on the index.
    if _any_lapsed(project_id, after) is not None:
        lapsed = Job.objects.filter(pk__in=list(_lapsed(_unlocked(project_id, after))))
        history.jobs_move(lapsed, by=None, note="Lapsed", state=State.OPEN)
    if job := _unreserved(project_id, user_id, after):
        return job
    if not after and (job := _ready(project_id, user_id, after).first()):
        return job
    left = _shared(project_id, after).filter(_open_to(user_id), state__in=Job.EDITABLE)
    if left.filter(image__photo__isnull=False).exists():
        raise Conflict("held_by_others", "Other people hold all the remaining images. Try later.")
    if left.filter(image__photo=None).exists():
        raise Conflict("photos_missing", "The remaining images are waiting for their photos.")
    raise Conflict("all_done", "No image is left to annotate.")


def _open_to(user_id: int) -> Q:
    """A second opinion, another caption or another answer must come from another person."""
    own = Job.objects.filter(image=OuterRef("image"), assignee=user_id).exclude(pk=OuterRef("pk"))
    on_question = own.filter(Q(question=OuterRef("question")) | Q(pk=OuterRef("question")))
    return (
        Q(kind=Job.Kind.MAIN)
        | Q(~Exists(own.filter(state=State.SKIPPED)), kind=Job.Kind.QUESTION)
        | Q(~has_seen_image(user_id), kind=Job.Kind.OPINION)
        | Q(~Exists(own.filter(kind=Job.Kind.CAPTION)), kind=Job.Kind.CAPTION)
        | Q(~Exists(on_question.exclude(state=State.REMOVED)), kind=Job.Kind.ANSWER)
    )


def has_seen_image(user_id: int) -> Q:
    """Of a row with an `image`: whether the user holds, or has edited, a job on it."""
    held = Job.objects.filter(image=OuterRef("image"), assignee=user_id)
    edited = Batch.objects.filter(job__image=OuterRef("image"), author=user_id)
    return Q(Exists(held)) | Q(Exists(edited))


def job_hold(job: Job) -> None:
    """Save a locked job, with its assignee's claim begun or renewed."""
    now, begins = timezone.now(), job.state == State.OPEN
    if begins:
        job.state, job.touched_at = State.CLAIMED, now
    if begins or job.lease_until:
        job.lease_until = now + (RETURNED_LEASE if job.state == State.RETURNED else LEASE)
    if begins:
        history.job_save(job, by=job.assignee)
    else:
        rows.update([job])
