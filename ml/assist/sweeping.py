"""Do the most urgent photo of a project: submissions first, then the next to be claimed."""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, OuterRef

from annotator import queue
from annotator.models import Job, Photo
from annotator.pictures import picture_load
from core import background
from ml.assist import checking, detections, sweeps
from ml.assist.models import Assistance, Detection, Sweep

type Step = Callable[[], object]

# A photo that has killed this many workers is passed over, or it would hold up all the rest.
_DEADLY = 2


def sweep_perform(sweep_id: int) -> None:
    background.perform(Sweep, sweep_id, _work)
    # The last failure stays, for the settings page to show.
    if done := Sweep.objects.filter(pk=sweep_id, state__in=Sweep.FINISHED).first():
        finished = Sweep.objects.filter(project=done.project_id, state__in=Sweep.FINISHED)
        finished.exclude(pk=sweep_id, state=Sweep.State.FAILED).delete()


def _work(sweep: Sweep, lease: background.Lease) -> dict[str, Any]:
    if sweep.run:
        # Never test words: a model must not edit its own exam.
        items = sweep.run.export.items.exclude(split="test").exclude(photo=None)
        if item := items.filter(pk__gt=sweep.after).order_by("pk").first():
            checking.item_compare(item, sweep.run.pk)
            background.send(
                Sweep.objects.create(project=sweep.project, run=sweep.run, after=item.pk)
            )
    elif _step(sweep):
        sweeps.sweep_request(sweep.project_id, accepted_too=sweep.accepted_too)
    return {}


def _step(sweep: Sweep) -> bool:
    """Whether there was anything to do."""
    assistance = Assistance.of(sweep.project_id)
    unread = sweep.project.jobs.filter(
        ~Exists(
            Detection.objects.filter(
                photo=OuterRef("image__photo"), reader=detections.reader_name(assistance.run_id)
            )
        ),
        image__photo__isnull=False,
        times_returned=0,
    ).exclude(kind__in=Job.WRITTEN)
    unread = unread if assistance.suggest else unread.none()
    held = unread.filter(state__in=Job.EDITABLE, assignee__isnull=False)
    if job := held.order_by(*queue.ORDER).first():
        return _detect(sweep, job, assistance.run_id)
    if _check(sweep, Job.State.SUBMITTED):
        return True
    if sweep.accepted_too and _check(sweep, Job.State.ACCEPTED):
        return True
    job = unread.filter(state=Job.State.OPEN, word_count=0).order_by(*queue.ORDER).first()
    return bool(job and _detect(sweep, job, assistance.run_id))


def _detect(sweep: Sweep, job: Job, run_id: int | None) -> bool:
    photo = Photo.objects.get(image=job.image_id)
    if sweep.deaths >= _DEADLY:
        detections.detections_store(photo.pk, run_id, [])
    else:
        detections.detections_of(photo.pk, picture_load(photo.picture_file), run_id)
    return True


def _check(sweep: Sweep, state: Job.State) -> bool:
    unchecked = checking.jobs_unchecked(sweep.project_id, state).filter(image__photo__isnull=False)
    if not (job := unchecked.order_by("submitted_at").first()):
        return False
    if sweep.deaths >= _DEADLY:
        Job.objects.filter(pk=job.pk).update(checked=job.revision)
    else:
        checking.job_check(job)
    return True
