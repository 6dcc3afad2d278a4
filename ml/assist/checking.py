"""Score finished work for the audit queue."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

from django.db.models import F, QuerySet

from annotator import words
from annotator.models import ExportItem, Job
from annotator.pictures import picture_load
from audit import suspects
from core.background import Progress
from ml.assist.detections import detections_of, engine
from ml.prelabel.suspicion import disagreements, suspicions


def jobs_unchecked(project_id: int, *states: str) -> QuerySet[Job]:
    finished = Job.objects.filter(project=project_id, kind=Job.Kind.MAIN, state__in=states)
    return finished.exclude(checked=F("revision")).select_related("image__photo")


def job_check(job: Job) -> None:
    """With no photo only the rules can be checked, so the job stays unchecked."""
    present = list(words.words_of(job).values())
    if not (photo := job.image.photo):
        found = suspicions(engine(), None, present, [])
        suspects.suspects_record(job.pk, job.revision, suspects.Source.PRELABELLER, found)
        return
    picture = picture_load(photo.picture_file)
    found = suspicions(engine(), picture, present, detections_of(photo.pk, picture))
    suspects.job_checked(job.pk, job.revision, found)


def project_check(project_id: int, progress: Progress) -> None:
    """All that is unchecked, here and now, on every core."""
    unchecked = jobs_unchecked(project_id, *Job.FINISHED).order_by("image")
    total, done = unchecked.count(), 0
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as threads:
        for group in batched(unchecked.iterator(), 64):
            for _ in threads.map(job_check, group):
                progress("Scoring images", done := done + 1, total)


def item_compare(item: ExportItem, run_id: int) -> None:
    """Where a trained spotter is sure that an exported image's words are wrong."""
    assert item.photo
    found = detections_of(item.photo.pk, picture_load(item.photo.picture_file), run_id)
    pinned = list(words.words_as_of(item.job_id, item.revision).values())
    doubts = disagreements(pinned, found)
    suspects.suspects_record(item.job_id, item.revision, suspects.Source.SPOTTER, doubts)
