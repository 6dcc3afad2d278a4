"""A job's life once it is claimed: edited, submitted or skipped, and then accepted or returned."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from annotator import history, queue, tallies, words, writing
from annotator.models import Batch, Job, WordRow
from annotator.signals import job_accepted, job_submitted
from core import access, compiled, rows
from core.errors import Conflict, Forbidden, NotFound
from core.models import Role, User
from textocr import geometry
from textocr.errors import InputError
from textocr.word import Legibility, Word

# A longer pause between two saves is a break, and only this much of it counts as work.
_LONGEST_PAUSE = timedelta(seconds=60)
State = Job.State


@dataclass(frozen=True)
class Edits:
    """One batch. None deletes a word."""

    id: UUID
    base_revision: int
    words: Mapping[UUID, Word | None]
    suggested: Collection[UUID] = ()  # those whose outline or text came from a machine


@compiled.first
def _job(job_id: int) -> QuerySet[Job]:
    return Job.objects.filter(pk=job_id).select_related("image")


def job_get(*, user: User, job_id: int) -> Job:
    """An annotator sees only their own jobs. Auditors and admins see all of the project's."""
    if not (job := _job(job_id)):
        raise NotFound
    role = access.require(user, job.project_id, Role.ANNOTATOR)
    if role == Role.ANNOTATOR and job.assignee_id != user.pk:
        raise Forbidden("This image is not, or is no longer, assigned to you.")
    return job


def job_is_editable(job: Job, user: User) -> bool:
    return job.assignee_id == user.pk and job.state in Job.EDITABLE


def job_counts(jobs: QuerySet[Job]) -> dict[str, int]:
    counted = dict(jobs.values_list("state").annotate(count=Count("*")))
    return {state: counted.get(state, 0) for state in State.values if state != State.REMOVED}


@compiled.first
def _main_locked(job_id: int) -> QuerySet[Job]:
    image = Job.objects.filter(pk=job_id).values("image")[:1]
    return Job.objects.select_for_update(no_key=True).filter(kind=Job.Kind.MAIN, image=image)


def job_locked(job_id: int) -> Job:
    """An image's main job is always locked before its others, so that no two callers deadlock."""
    if (main := _main_locked(job_id)) and main.pk == job_id:
        return main
    return Job.objects.select_for_update(no_key=True).get(pk=job_id)


def _check_editable(job: Job, user: User) -> None:
    if job.assignee_id != user.pk:
        raise Conflict("not_yours", "This image is not, or is no longer, assigned to you.")
    if job.state not in Job.EDITABLE:
        raise Conflict("read_only", f"This image has been {job.state}, so it cannot be changed.")


def job_check_revision(job: Job, revision: int) -> None:
    if revision != job.revision:
        raise Conflict("stale_revision", "This image has been changed in another tab or window.")


def job_check_finished(job: Job) -> None:
    """Saving takes any word, so that no work is lost. This is where the rules are enforced."""
    if job.is_written and not job.text:
        raise Conflict("unwritten", f"Write the {job.kind} first.")
    drawn = words.words_of(job).values()
    if count := sum(word.legibility == Legibility.UNTRANSCRIBED for word in drawn):
        raise Conflict(
            "untranscribed", f"Words with no text: {count}. Type each, or mark it as unreadable."
        )
    if count := geometry.are_sound([word.points for word in drawn]).count(False):
        raise Conflict("unsound", f"Outlines that cross themselves or have no area: {count}.")


def _clock(job: Job) -> None:
    now = timezone.now()
    job.active_seconds += min(now - (job.touched_at or now), _LONGEST_PAUSE).total_seconds()
    job.touched_at = now


@transaction.atomic
def job_renew(*, job_id: int, user: User) -> None:
    job = job_locked(job_id)
    _check_editable(job, user)
    queue.job_hold(job)


@transaction.atomic
def job_edit(*, job_id: int, user: User, edits: Edits) -> int:
    """Apply a batch of edits once, however often it is sent. Returns the revision that it made."""
    job = job_locked(job_id)
    if (earlier := revision_made_by(job, edits, user)) is not None:
        return earlier
    _check_editable(job, user)
    with compiled.pipelined():
        job_revise(job, edits, user)
        _clock(job)
        queue.job_hold(job)
    return job.revision


@transaction.atomic
def job_write(*, job_id: int, user: User, text: str, base_revision: int) -> int:
    """Set the text of a question, an answer or a caption. Returns the job's revision."""
    job = job_locked(job_id)
    _check_editable(job, user)
    if not job.is_written:
        raise Conflict("not_written", "This job is for words, not for a text.")
    if (text := " ".join(text.split())) != job.text:
        job_check_revision(job, base_revision)
        job.text, job.revision = text, job.revision + 1
        _batch_record(job, uuid4(), user)
    _clock(job)
    queue.job_hold(job)
    return job.revision


def _batch_record(job: Job, client_id: UUID, user: User, *, correction: bool = False) -> None:
    batch = Batch(job=job, client_id=client_id, revision=job.revision, author=user)
    batch.correction = correction
    rows.append([batch])


@compiled.first
def _batch_revision(job_id: int, user_id: int, client_id: UUID) -> QuerySet[Batch, int]:
    sent = Batch.objects.filter(job=job_id, author=user_id, client_id=client_id)
    return sent.values_list("revision", flat=True)


def revision_made_by(job: Job, edits: Edits, user: User) -> int | None:
    return _batch_revision(job.pk, user.pk, edits.id)


def job_revise(job: Job, edits: Edits, user: User, *, correction: bool = False) -> None:
    """The caller locks the job, checks that the user may change it, and saves it."""
    if job.is_written:
        raise Conflict("written", "This job is for a text, not for words.")
    job_check_revision(job, edits.base_revision)
    words.words_revise(job, edits.words, WordRow.Source.DRAWN, edits.suggested)
    job.assisted |= bool(edits.suggested)
    _batch_record(job, edits.id, user, correction=correction)


@transaction.atomic
def job_submit(*, job_id: int, user: User, revision: int) -> None:
    queue.queue_lock(user)
    job = job_locked(job_id)
    if job.state in Job.FINISHED and (job.assignee_id, job.revision) == (user.pk, revision):
        return
    _check_editable(job, user)
    job_check_revision(job, revision)
    job_check_finished(job)
    _clock(job)
    seconds, job.active_seconds = job.active_seconds, 0
    job.state, job.submitted_at, job.lease_until = State.SUBMITTED, timezone.now(), None
    history.job_save(job, by=user)
    job_submitted.send(Job, job=job, seconds=seconds)


@transaction.atomic
def job_skip(*, job_id: int, user: User, reason: str) -> None:
    """A main job waits for an admin to remove it or put it back. A copy of another is queued."""
    if not reason.strip():
        raise InputError("Say why the image should be skipped.")
    job = job_locked(job_id)
    if (job.state, job.assignee_id) != (State.SKIPPED, user.pk):
        _check_editable(job, user)
        skipped = Job.objects.filter(pk=job_id)
        history.jobs_move(skipped, by=user, note=reason, state=State.SKIPPED, lease_until=None)
        if job.kind not in (Job.Kind.MAIN, Job.Kind.TEST):
            alike = "kind", "project_id", "image_id", "priority", "question_id", "prompt"
            Job.objects.create(**{name: getattr(job, name) for name in alike})


def _acceptance_changed(project_id: int, job_ids: list[int]) -> None:
    for job in Job.objects.filter(pk__in=job_ids, kind__in=Job.WRITTEN):
        writing.writing_publish(job)
    tallies.tallies_refresh(project_id, job_ids)


def job_accept(*, job: Job, by: User | None, audited: bool, note: str = "") -> None:
    waiting = Job.objects.filter(pk=job.pk, state=State.SUBMITTED)
    passed: dict[str, Any] = {
        "passed_audit": audited,
        "accepted_at": Coalesce("accepted_at", Now()),
    }
    if not history.jobs_move(waiting, by=by, note=note, state=State.ACCEPTED, **passed):
        raise Conflict("not_submitted", "This image is no longer waiting for audit.")
    _acceptance_changed(job.project_id, [job.pk])
    job_accepted.send(Job, job=job)


def job_reopen(*, job: Job, by: User, note: str) -> None:
    """Accepted work goes back to audit, and is left out of exports until it is accepted again."""
    accepted = Job.objects.filter(pk=job.pk, state=State.ACCEPTED)
    if history.jobs_move(accepted, by=by, note=note, state=State.SUBMITTED, submitted_at=Now()):
        _acceptance_changed(job.project_id, [job.pk])
        job.refresh_from_db()


def jobs_return(*, project_id: int, job_ids: list[int], by: User) -> int:
    """Each goes back to its annotator or, if it has none in the project, to the open queue."""
    finished = Job.objects.filter(pk__in=job_ids, state__in=Job.FINISHED)
    again: dict[str, Any] = {
        "times_returned": F("times_returned") + 1,
        "audited": True,
        "passed_audit": False,
        "accepted_at": None,
    }
    belongs = Q(memberships__project=project_id) | Q(is_superuser=True)
    present = User.objects.filter(belongs, is_active=True)
    held: dict[str, Any] = {"state": State.RETURNED, "lease_until": Now() + queue.RETURNED_LEASE}
    ids = history.jobs_move(finished.filter(assignee__in=present), by=by, **held, **again)
    ids += history.jobs_move(
        finished, by=by, note="Returned", state=State.OPEN, assignee=None, **again
    )
    _acceptance_changed(project_id, job_ids)
    return len(ids)


def jobs_withdraw(jobs: QuerySet[Job], *, by: User | None, note: str) -> None:
    """For jobs other than an image's main one, once nothing waits for them."""
    unfinished = jobs.filter(state__in=Job.EDITABLE).exclude(kind=Job.Kind.MAIN)
    history.jobs_move(unfinished, by=by, note=note, state=State.REMOVED, lease_until=None)


def jobs_release(*, project_id: int, user_id: int) -> None:
    held = Job.objects.filter(project=project_id, assignee=user_id, state__in=Job.EDITABLE)
    note = "Its annotator left the project"
    jobs_withdraw(held.filter(kind=Job.Kind.TEST), by=None, note=note)
    history.jobs_move(held, by=None, note=note, state=State.OPEN, assignee=None, lease_until=None)


def jobs_by_others(user: User) -> QuerySet[Job]:
    """Jobs that the user neither holds nor ever edited, except to correct them in an audit."""
    edited = Batch.objects.filter(job=OuterRef("pk"), author=user, correction=False)
    return Job.objects.exclude(assignee=user).filter(~Exists(edited))
