"""Do the most urgent photo of a project: submissions first, then the next to be claimed."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import DatabaseError
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now

from annotator import queue
from annotator.models import Job
from audit.suspects import jobs_unchecked
from core import background
from core.outages import outage_behind
from ml.assist import checking, detections, sweeps
from ml.assist.models import Assistance, Detection, Sweep

log = logging.getLogger(__name__)

# A photo that fails, or has killed this many workers, is passed over: it would hold up the rest.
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
        sweeps.sweep_request(sweep.project_id, accepted_too=sweep.accepted_too, at_once=True)
    return {}


def _step(sweep: Sweep) -> bool:
    """Whether there was anything to do."""
    assistance = Assistance.of(sweep.project_id)
    reader = detections.reader_name(assistance.run_id)
    jobs = sweep.project.jobs.filter(image__photo__isnull=False).exclude(kind__in=Job.WRITTEN)
    wanting = (jobs if assistance.suggest else jobs.none()).order_by(*queue.ORDER)
    unread = wanting.filter(
        ~Exists(Detection.objects.filter(photo=OuterRef("image__photo"), reader=reader))
    )
    detect = partial(_detect, assistance.run_id)
    unchecked = partial(jobs_unchecked, sweep.project_id, photo_needed=True)
    for waiting, step in (
        (unread.filter(lease_until__gt=Now()), detect),
        # Gold that had no suggestions yet would stand out.
        (unread.filter(image__project=sweep.project_id, image__gold="hidden"), detect),
        (unchecked(Job.State.SUBMITTED), _check),
        (unread.filter(state=Job.State.CLAIMED), detect),
        (unchecked(Job.State.ACCEPTED) if sweep.accepted_too else jobs.none(), _check),
        (wanting.filter(state=Job.State.OPEN, prelabelled=False, word_count=0), detect),
    ):
        if job := waiting.select_related("image__photo").first():
            step(job, sweep.deaths >= _DEADLY)
            return True
    return False


def _detect(run_id: int | None, job: Job, deadly: bool) -> None:
    assert job.image.photo
    photo = job.image.photo
    detections.reader(run_id)  # with no reader the sweep fails, and no photo is passed over
    if deadly or not _went_well(job, lambda: detections.detections_of(photo, run_id)):
        detections.detections_store(photo.pk, run_id, [])
    Job.objects.filter(pk=job.pk).update(prelabelled=True)


def _check(job: Job, deadly: bool) -> None:
    detections.engine()
    if deadly or not _went_well(job, partial(checking.job_check, job)):
        Job.objects.filter(pk=job.pk).update(checked=job.revision)


def _went_well(job: Job, work: Callable[[], object]) -> bool:
    try:
        work()
    except Exception as error:
        if isinstance(error, DatabaseError) or outage_behind(error):
            raise
        log.exception("%s is passed over", job.image.name)
        return False
    return True
