"""The machine's help in the editor. It runs in the web process, and gives way when that is busy."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from PIL import Image

from annotator import jobs
from annotator.models import Job, WordRow
from annotator.pictures import picture_of
from audit import gold
from core import access, compiled
from core.errors import Conflict
from core.models import Role, User
from ml.assist.detections import detections_stored, engine
from ml.assist.models import Assistance
from ml.prelabel.found import final
from ml.runs.models import Run
from textocr.errors import InputError

if TYPE_CHECKING:
    from ml.prelabel.engine import Engine

# Half of a web process's threads, so that saving always has the others.
_SLOTS = threading.BoundedSemaphore(2)


def help_kinds(job: Job, assistance: Assistance) -> list[str]:
    """None in an exam, or on an image of the blind share."""
    lot = int.from_bytes(salted_hmac("blind", str(job.image_id)).digest()[:4]) / 2**32
    in_exam = job.kind == Job.Kind.TEST and job.trial.exam_id
    if in_exam or job.is_written or lot < assistance.blind_share or not job.image.photo_id:
        return []
    return [kind for kind in Assistance.KINDS if getattr(assistance, kind)]


@compiled.first
def _draft_word(job_id: int) -> QuerySet[WordRow, int]:
    imported = WordRow.objects.filter(job=job_id, source=WordRow.Source.IMPORTED)
    return imported.values_list("pk", flat=True)


def help_describe(job: Job) -> dict[str, Any]:
    """For whoever holds the job. `suggestions` is None until the photo has been read."""
    assistance = Assistance.of(job.project_id)
    if kinds := help_kinds(job, assistance):
        _warm()
        if not job.assisted:
            compiled.write(f"UPDATE {Job._meta.db_table} SET assisted = true WHERE id = $1", job.pk)
    # A returned image has been through its suggestions, and a draft stands in their place.
    if "suggest" not in kinds or job.times_returned or (job.revision and _draft_word(job.pk)):
        return {"kinds": kinds, "suggestions": []}
    assert job.image.photo_id
    if (found := detections_stored(job.image.photo_id, assistance.run_id)) is None:
        return {"kinds": kinds, "suggestions": None}
    shown = [one.word for one in (found if assistance.run_id else final(found))]
    return {"kinds": kinds, "suggestions": [w.fields() for w in gold.with_planted(job, shown)]}


def spotters(project_id: int) -> QuerySet[Run]:
    """Those that could make the project's suggestions."""
    return Run.objects.filter(
        project=project_id, model=Run.Model.SPOTTER, state=Run.State.SUCCEEDED
    )


@cache
def _warm() -> None:
    def load() -> None:
        with suppress(InputError):  # the first call for help reports it
            engine()

    threading.Thread(target=load, daemon=True).start()


@contextmanager
def helper(job: Job, user: User, kind: str) -> Iterator[tuple["Engine", Image.Image]]:
    """The project's settings are for its annotators. An auditor may always ask."""
    if not jobs.job_is_editable(job, user):
        access.require(user, job.project_id, Role.AUDITOR)
    elif kind not in help_kinds(job, Assistance.of(job.project_id)):
        raise Conflict("help_off", "That help is turned off for this image.")
    if not job.image.photo:
        raise Conflict("photos_missing", "This image is waiting for its photo.")
    if not _SLOTS.acquire(blocking=False):
        raise Conflict("help_busy", "The pre-labeller is busy.")
    try:
        yield engine(), picture_of(job.image.photo)
    finally:
        _SLOTS.release()
