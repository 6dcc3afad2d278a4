"""Store photo files, each once."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import batched

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator.models import Photo
from textocr import photos
from textocr.errors import InputError
from textocr.formats.record import Findings
from textocr.formats.sources import Source
from textocr.progress import Progress

# Each thread may hold a whole decoded photo.
_THREADS = min(os.cpu_count() or 1, 4)
_AT_ONCE = 32
_PREVIEW_SIDE = 2560


def photos_store(
    sources: Sequence[Source], findings: Findings, progress: Progress, *, keep_files: bool
) -> list[tuple[Source, Photo | None]]:
    """None stands for a file that cannot be used. What is stored stays, so a repeat is quick."""
    stored: list[tuple[Source, Photo | None]] = []
    with ThreadPoolExecutor(_THREADS) as threads:
        for group in batched(sources, _AT_ONCE):
            hashes = list(threads.map(_hash, group))
            known = Photo.objects.in_bulk(
                [h for h in hashes if isinstance(h, str)], field_name="sha256"
            )
            new = {
                h: s
                for h, s in zip(hashes, group, strict=True)
                if isinstance(h, str) and h not in known
            }
            made = dict(
                zip(new, threads.map(partial(_make, keep=keep_files), new.values()), strict=True)
            )
            Photo.objects.bulk_create(
                [photo for photo in made.values() if isinstance(photo, Photo)],
                # Only so that the id comes back when another import has just stored the same file.
                update_conflicts=True,
                unique_fields=["sha256"],
                update_fields=["original_file"],
            )
            outcomes = {**known, **made}
            for source, digest in zip(group, hashes, strict=True):
                outcome = outcomes[digest] if isinstance(digest, str) else digest
                if isinstance(outcome, InputError):
                    findings.skip(source.path, outcome)
                stored.append((source, outcome if isinstance(outcome, Photo) else None))
            progress("Reading photos", len(stored), len(sources))
    return stored


def _hash(source: Source) -> str | InputError:
    try:
        return hashlib.sha256(source.read_photo()).hexdigest()
    except InputError as error:
        return error


def _make(source: Source, *, keep: bool) -> Photo | InputError:
    try:
        data = source.read()
        picture = photos.prepare(data)
    except InputError as error:
        return error
    save = _save if keep else _name
    original = save(data)
    upright = original if picture.jpeg == data else save(picture.jpeg)
    huge = photos.is_huge((picture.width, picture.height))
    return Photo(
        sha256=original.rpartition("/")[2],
        original_file=original,
        picture_file=upright,
        preview_file=save(photos.reduced(picture.jpeg, _PREVIEW_SIDE)) if huge else upright,
        thumbnail_file=save(picture.thumbnail),
        width=picture.width,
        height=picture.height,
        orientation=picture.orientation,
        fingerprint=picture.fingerprint,
    )


def _name(data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    return f"photos/{digest[:2]}/{digest}"


def _save(data: bytes) -> str:
    return default_storage.save(_name(data), ContentFile(data))
