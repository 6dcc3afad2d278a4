"""An export as files: labels in some format, photos, a datasheet and checksums."""

import hashlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Annotated, NamedTuple

from django.conf import settings
from django.core.files.storage import default_storage
from pydantic import AfterValidator, BaseModel

from annotator.datasheet import datasheet
from annotator.exports import export_check_ready, export_records
from annotator.models import Export
from textocr.formats import writing
from textocr.formats.output import photo_path
from textocr.formats.record import Findings, Record
from textocr.formats.sources import CHECKSUMS, DATASHEET
from textocr.progress import Progress


class Packing(BaseModel):
    format: Annotated[str, AfterValidator(writing.check_writable)] = "textocr"
    photos: bool = True
    withhold_test: bool = False


class _File(NamedTuple):
    name: str
    sha256: str
    open: Callable[[], IO[bytes]]


def folder_write(export: Export, packing: Packing, folder: Path, progress: Progress) -> Findings:
    findings = Findings()
    with _files(export, packing, findings, progress) as files:
        for file in files:
            (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
            with file.open() as source, (folder / file.name).open("wb") as target:
                shutil.copyfileobj(source, target)
    return findings


def zip_write(export: Export, packing: Packing, out: IO[bytes], progress: Progress) -> Findings:
    """The same bytes every time: entries carry no dates."""
    findings = Findings()
    with _files(export, packing, findings, progress) as files, zipfile.ZipFile(out, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo(file.name)
            entry.external_attr = 0o100644 << 16
            with file.open() as source:
                entry.file_size = source.seek(0, io.SEEK_END)
                source.seek(0)
                with archive.open(entry, "w") as target:
                    shutil.copyfileobj(source, target, 1 << 20)
    return findings


@contextmanager
def _files(
    export: Export, packing: Packing, findings: Findings, progress: Progress
) -> Iterator[Iterator[_File]]:
    """Checksums come last, so a folder that has them is complete."""
    export_check_ready(export)
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        labels = Path(scratch, "labels")
        labels.mkdir()
        _labels_write(export, packing, labels, findings, progress)
        (labels / DATASHEET).write_text(datasheet(export, withheld=packing.withhold_test), "utf-8")

        def listed() -> Iterator[_File]:
            with Path(scratch, CHECKSUMS).open("w", encoding="utf-8") as sums:
                for file in chain(_photos(export, packing, progress), _written(labels)):
                    sums.write(f"{file.sha256}  {file.name}\n")
                    yield file
            yield _File(CHECKSUMS, "", partial(io.FileIO, Path(scratch, CHECKSUMS)))

        yield listed()


def _labels_write(
    export: Export, packing: Packing, folder: Path, findings: Findings, progress: Progress
) -> None:
    picture: dict[str, str | None] = {}

    def records(split: str) -> Iterator[Record]:
        withheld = packing.withhold_test and split == "test"
        total = export.statistics[split].get("images", 0)
        for done, (item, record) in enumerate(export_records(export, split)):
            progress(f"Writing {split}", done, total)
            picture.clear()
            picture[record.key] = item.photo.picture_file if item.photo else None
            if withheld:
                unanswered = [replace(question, answers=()) for question in record.questions]
                record = replace(record, words=None, questions=unanswered, captions=[])
            yield record

    def open_picture(record: Record) -> IO[bytes] | None:
        return default_storage.open(stored) if (stored := picture[record.key]) else None

    name = export.project.name
    writing.write(
        packing.format, folder, records, name=name, open_picture=open_picture, findings=findings
    )


def _photos(export: Export, packing: Packing, progress: Progress) -> Iterator[_File]:
    if not (packing.photos and writing.needs_photos(packing.format)):
        return
    items = export.items.exclude(photo=None).order_by("pk")
    total = export.totals["images"] - export.totals["without_photo"]
    rows = items.values_list("split", "key", "photo__picture_file").iterator()
    for done, (split, key, stored) in enumerate(rows):
        progress("Copying photos", done, total)
        # A stored photo is named by its checksum.
        opener = partial(default_storage.open, stored)
        yield _File(photo_path(split, key), stored.rpartition("/")[2], opener)


def _written(folder: Path) -> Iterator[_File]:
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        yield _File(path.relative_to(folder).as_posix(), digest, partial(io.FileIO, path))
