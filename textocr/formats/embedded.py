"""Bring out the photos that label files hold, so that they are read like any others."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import PurePosixPath

from textocr.errors import InputError
from textocr.formats import crops_lmdb, labelme, names, sources
from textocr.formats.record import Findings
from textocr.formats.sources import Source


def unpack(given: Iterable[Source], stack: ExitStack, findings: Findings) -> Iterator[Source]:
    """`sources.unpack`, and then the photos in LMDB and LabelMe files."""
    files = list(sources.unpack(given, stack, findings))
    photos = {names.bare(file.name) for file in files if file.suffix in sources.PHOTO_SUFFIXES}
    for file in files:
        if file.suffix != ".mdb":
            yield file
            photo = labelme.photo_inside(file) if file.suffix == ".json" else None
            if photo and names.bare(photo.name) not in photos:
                yield photo
        elif PurePosixPath(file.name).name != "lock.mdb":
            try:
                with sources.unreadable_as("cannot be read"):
                    yield from crops_lmdb.members(file, stack, findings)
            except InputError as error:
                findings.skip(file.path, error)
