"""Zips of exports, made by a worker. They are a cache: any can be made again, byte for byte."""

import hashlib
import tempfile
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.exports import export_check_ready
from annotator.models import Download, Export
from annotator.packaging import Packing, zip_write
from core import background
from core.models import User

_KEPT = 4  # per project
# A zip of more takes minutes and gigabytes, and would hold up imports and exports unasked.
_MOST_PHOTOS_UNASKED = 2000


@transaction.atomic
def download_request(*, export: Export, packing: Packing, by: User | None) -> Download:
    """The one that is ready or under way, or else a new one."""
    export_check_ready(export)
    # A client that asks as soon as the version is frozen would race `download_anticipate`.
    Export.objects.select_for_update(no_key=True).get(pk=export.pk)
    usable = export.downloads.filter(state__in=Download.USABLE)
    if found := usable.filter(packing=packing.model_dump()).last():
        return found
    download = export.downloads.create(
        project_id=export.project_id, created_by=by, packing=packing.model_dump()
    )
    background.send(download)
    return download


def download_anticipate(export_id: int) -> None:
    """Whoever froze a version from the page will most likely want its usual zip next."""
    export = Export.objects.filter(pk=export_id, state=Export.State.SUCCEEDED).first()
    if not (export and export.created_by):
        return
    if export.totals["images"] - export.totals["without_photo"] <= _MOST_PHOTOS_UNASKED:
        download_request(export=export, packing=Packing(), by=export.created_by)


def download_perform(download_id: int) -> None:
    background.perform(Download, download_id, _work)
    project = Download.objects.filter(pk=download_id).values("project")
    finished = Download.objects.filter(project__in=project, state__in=Download.FINISHED)
    for old in finished.order_by("-pk")[_KEPT:]:
        old.delete()
        if old.file:
            default_storage.delete(old.file)


def _work(download: Download, lease: background.Lease) -> dict[str, Any]:
    packing = Packing.model_validate(download.packing)
    with tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        findings = zip_write(download.export, packing, file, lease.progress)
        size = file.tell()
        file.seek(0)
        return {
            "sha256": hashlib.file_digest(file, "sha256").hexdigest(),
            "size": size,
            "file": default_storage.save(f"downloads/{download.pk}.zip", File(file)),
            "findings": asdict(findings),
        }
