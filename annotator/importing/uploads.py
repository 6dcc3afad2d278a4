"""Imports that a worker does: of files that arrive over HTTP, some at a time, or of a bucket."""

import hashlib
from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from annotator.importing import buckets
from annotator.importing.service import import_files
from annotator.importing.storing import Options
from annotator.models import Import, Upload
from core import activity, background
from core.errors import Conflict
from core.models import Project, User
from core.places import Place
from textocr.errors import InputError
from textocr.formats.sources import Source, clean_name

_ABANDONED_AFTER = timedelta(days=2)


def import_create(*, project: Project, options: Options, by: User) -> Import:
    return Import.objects.create(
        project=project, created_by=by, state=Import.State.DRAFT, options=options.model_dump()
    )


@transaction.atomic
def import_from_bucket(
    *, project: Project, place: Place, options: Options, preview: bool, by: User
) -> Import:
    buckets.place_check(place, project.pk)
    given = options.model_dump(include=set(Options.model_fields)) | {"source": str(place)}
    task = Import.objects.create(project=project, created_by=by, options=given, preview=preview)
    did = "Previewed" if preview else "Started"
    activity.record(by, f"{did} an import of {place}", project_id=project.pk)
    background.send(task)
    return task


@transaction.atomic
def import_add_files(*, task: Import, files: Iterable[tuple[str, "File[bytes]"]]) -> None:
    _lock_draft(task)
    for name, file in files:
        if not clean_name(name):
            raise InputError("A file has no name.")
        # Named by what it is, so that a batch sent again after a lost answer adds nothing.
        digest = hashlib.sha256(f"{clean_name(name)}\0".encode())
        for chunk in file.chunks():
            digest.update(chunk)
        stored = f"uploads/{task.pk}-{digest.hexdigest()}"
        if not task.uploads.filter(file=stored).exists():
            default_storage.save(stored, file)
            task.uploads.create(name=clean_name(name), file=stored, size=file.size)


@transaction.atomic
def import_start(*, task: Import, preview: bool) -> None:
    """From a draft, or from a preview that is waiting for an answer."""
    if not task.uploads.exists() and task.state == Import.State.DRAFT:
        raise InputError("No file has been uploaded.")
    if (
        not _unstarted()
        .filter(pk=task.pk)
        .update(state=Import.State.QUEUED, preview=preview, result=None)
    ):
        raise Conflict("started", "This import has already started.")
    task.refresh_from_db()
    background.send(task)


def import_discard(*, task: Import) -> None:
    if not _unstarted().filter(pk=task.pk).update(state=Import.State.CANCELLED):
        raise Conflict("started", "This import has already started.")
    _uploads_clear()


def _unstarted() -> QuerySet[Import]:
    previewed = Q(state=Import.State.SUCCEEDED, preview=True)
    return Import.objects.filter(Q(state=Import.State.DRAFT) | previewed)


def _lock_draft(task: Import) -> None:
    drafts = Import.objects.filter(pk=task.pk, state=Import.State.DRAFT)
    if not drafts.select_for_update(no_key=True).exists():
        raise Conflict("started", "This import has already started.")


def import_perform(import_id: int) -> None:
    background.perform(Import, import_id, _work)
    _uploads_clear()


def _uploads_clear() -> None:
    _unstarted().filter(created_at__lt=Now() - _ABANDONED_AFTER).update(
        state=Import.State.CANCELLED
    )
    spent = Upload.objects.filter(task__state__in=Import.FINISHED).exclude(task__in=_unstarted())
    for upload in spent:
        default_storage.delete(upload.file)
        upload.delete()


def _work(task: Import, lease: background.Lease) -> dict[str, Any]:
    given = [
        Source(upload.name, upload.name, upload.size, partial(default_storage.open, upload.file))
        for upload in task.uploads.order_by("name", "pk")
    ]
    if source := task.options.get("source"):
        lease.progress("Listing the bucket", 0, 0)
        given = buckets.sources_in(Place.parse(source))
    options = Options.model_validate(task.options)
    result = import_files(
        project=task.project,
        given=given,
        options=options,
        progress=lease.progress,
        preview=task.preview,
    )
    return {"result": result}
