"""Score finished work for the audit queue."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import batched

from annotator import models, words
from annotator.models import ExportItem, Job
from annotator.pictures import picture_of
from audit import suspects
from ml.assist.detections import detections_of, engine
from ml.prelabel.suspicion import disagreements, suspicions
from textocr.differences import Fault, Suspicion
from textocr.formats.record import Question
from textocr.metrics.near_answers import near_answers
from textocr.progress import Progress
from textocr.word import Word

_ANSWERED = 0.6


def job_check(job: Job) -> None:
    """With no photo only rules and answers can be checked, so the job stays unchecked."""
    present, photo = list(words.words_of(job).values()), job.image.photo
    record = partial(suspects.suspects_record, job.pk, job.revision)
    if asked := list(job.image.questions.filter(withdrawn=False)):
        record(suspects.Source.ANSWERS, _answered_otherwise(present, asked))
    if photo:
        found = suspicions(engine(), picture_of(photo), present, detections_of(photo))
        suspects.job_checked(job.pk, job.revision, found)
    else:
        record(suspects.Source.PRELABELLER, suspicions(engine(), None, present, []))


def _answered_otherwise(present: list[Word], asked: list[models.Question]) -> list[Suspicion]:
    questions = [Question(row.text, tuple(row.answers)) for row in asked]
    return [
        Suspicion(
            n,
            present[n].points,
            present[n].text,
            Fault.TEXT,
            f"People who answered a question about the photo wrote “{spelling}”.",
            None,  # answers have no case, so the word is for the auditor to retype
            _ANSWERED,
        )
        for n, spelling in near_answers(present, questions)
    ]


def project_check(project_id: int, progress: Progress) -> None:
    """All that is unchecked, here and now, on every core."""
    unchecked = suspects.jobs_unchecked(project_id, *Job.FINISHED).order_by("image")
    total, done = unchecked.count(), 0
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as threads:
        for group in batched(unchecked.iterator(), 64):
            for _ in threads.map(job_check, group):
                progress("Scoring images", done := done + 1, total)


def item_compare(item: ExportItem, run_id: int) -> None:
    """Where a trained spotter is sure that an exported image's words are wrong."""
    assert item.photo
    found = detections_of(item.photo, run_id)
    pinned = list(words.words_as_of(item.job_id, item.revision).values())
    doubts = disagreements(pinned, found)
    suspects.suspects_record(item.job_id, item.revision, suspects.Source.SPOTTER, doubts)
