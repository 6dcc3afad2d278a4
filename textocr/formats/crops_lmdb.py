"""Word crops in LMDB: `num-samples`, then `image-%09d` and `label-%09d` from 1."""

import io
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from itertools import batched
from pathlib import Path, PurePosixPath
from typing import IO

import lmdb

from textocr.errors import InputError
from textocr.formats import documents, mmocr, regions
from textocr.formats.output import Output
from textocr.formats.record import Findings
from textocr.formats.sources import Source

_AT_ONCE = 1000
_READ_ALL = """
import lmdb, os, signal, sys
signal.setitimer(signal.ITIMER_PROF, 3 + os.path.getsize(sys.argv[1]) / 1e6)
with lmdb.open(sys.argv[1], subdir=False, readonly=True, lock=False).begin() as reading:
    for key, _ in reading.cursor():
        reading.get(key)
"""


def members(source: Source, stack: ExitStack, findings: Findings) -> list[Source]:
    """A `data.mdb` as photos, and one MMOCR recognition document that gives their texts."""
    # LMDB opens only a file on disk, and the source may be in a zip.
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "data.mdb")
    with source.open() as given, copy.open("wb") as file:
        shutil.copyfileobj(given, file)
    try:
        # LMDB trusts its pages: a bad one kills or traps whatever reads it, so try it elsewhere.
        tried = subprocess.run([sys.executable, "-Pc", _READ_ALL, copy], capture_output=True)
        if tried.returncode:
            raise InputError("not an LMDB file, or one that is damaged or cut short")
        store = stack.enter_context(lmdb.open(str(copy), subdir=False, readonly=True, lock=False))
        count = _get(store, "num-samples").strip()
        if not count.isdigit() or len(count) > 9 or int(count) > store.stat()["entries"]:
            raise InputError("num-samples is not the number of samples")
    except lmdb.Error as error:
        raise InputError(f"not an LMDB file ({str(error).removeprefix(f'{copy}: ')})") from None
    folder, shown = PurePosixPath(source.name).parent, PurePosixPath(source.path).parent

    def open_photo(key: str) -> IO[bytes]:
        return io.BytesIO(_get(store, key))

    def sample(number: int) -> tuple[Source, str]:
        try:
            text = _get(store, f"label-{number:09}").decode()
        except UnicodeDecodeError:
            raise InputError("the label is not UTF-8 text") from None
        key = f"image-{number:09}"
        name, size = f"{key}.jpg", len(_get(store, key))
        return Source(str(folder / name), str(shown / name), size, partial(open_photo, key)), text

    numbers = regions.numbered("sample", range(1, int(count) + 1))
    samples = regions.each(source.path, numbers, sample, findings)
    labels = ((PurePosixPath(photo.name).name, text) for photo, text in samples)
    document = b"".join(documents.dump(mmocr.recognition_document(labels)))
    listing = Source(
        f"{source.name}.json", source.path, len(document), lambda: io.BytesIO(document)
    )
    return [listing, *(photo for photo, _ in samples)]


def _used(store: lmdb.Environment) -> int:
    return int((store.info()["last_pgno"] + 1) * store.stat()["psize"])


def _get(store: lmdb.Environment, key: str) -> bytes:
    try:
        with store.begin() as reading:
            value = reading.get(key.encode())
    except lmdb.Error as error:
        raise InputError(f"the LMDB file is damaged ({error})") from None
    if value is None:
        raise InputError(f"there is no {key}")
    return bytes(value)


def write(out: Output) -> None:
    for split, crops in out.crops():
        path = out.path(f"{split}/data.mdb")
        with lmdb.open(str(path), subdir=False, lock=False, sync=False, mode=0o666) as store:
            for group in batched(enumerate(crops, start=1), _AT_ONCE):
                # The map grows with the data: a vast one would not fit under a memory cap.
                room = sum(len(jpeg) + 4 * store.stat()["psize"] for _, (_, jpeg, _) in group)
                store.set_mapsize(_used(store) + 2 * room + (1 << 20))
                with store.begin(write=True) as writing:
                    for number, (_, jpeg, text) in group:
                        writing.put(b"image-%09d" % number, jpeg)
                        writing.put(b"label-%09d" % number, text.encode())
                    writing.put(b"num-samples", b"%d" % number)
