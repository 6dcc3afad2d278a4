"""A backup's file. Every later release must read it, so change it only with a new `FORMAT`.

It is a zip. `tables/NAME` holds a table's rows in the text format of PostgreSQL's COPY, which is
the same in all of its versions, and `files/NAME` a stored file. `manifest.json` lists both with
their checksums, and the migrations that give the tables their shape. No SQL is in it.
"""

import fcntl
import hashlib
import lzma
import os
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from core import durable
from textocr.errors import InputError
from textocr.progress import Progress

FORMAT = 1
CHUNK = 1 << 20
_MANIFEST = "manifest.json"
_UNFINISHED = f"{durable.PARTIAL}textocr-backup-"
# What zipfile raises on a damaged file. A flag that has flipped reads as encryption, say.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError),
    *(ValueError, OverflowError, RuntimeError, OSError),
)


def _stays_inside(name: str) -> str:
    if {"", ".", ".."} & set(name.split("/")) or "\\" in name or "\0" in name:
        raise ValueError(f"{name!r} leads out of the data folder")
    return name


type StoredName = Annotated[str, AfterValidator(_stays_inside)]


class Table(BaseModel):
    columns: list[str]
    rows: int
    sha256: str
    last_id: int | None  # that was given out, so that none is given twice


class _Heading(BaseModel):
    """What every format begins with."""

    textocr_backup: int = FORMAT
    release: str


class Manifest(_Heading):
    made_at: datetime
    secret_key: str = Field(min_length=1)  # sign-ins and links hold only under the same key
    migrations: list[tuple[str, str]] = Field(min_length=1)
    tables: dict[str, Table]
    files: dict[StoredName, str]  # their checksums
    with_files: bool  # false in a backup of the database alone


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def table(self, name: str, chunks: Iterable[bytes]) -> str:
        return self._add(f"tables/{name}", chunks)

    def file(self, name: str, chunks: Iterable[bytes]) -> str:
        # Given as a ZipInfo, it is not compressed. Photos and weights would not shrink.
        return self._add(zipfile.ZipInfo(f"files/{name}"), chunks)

    def manifest(self, manifest: Manifest) -> None:
        self._add(_MANIFEST, [manifest.model_dump_json(indent=1).encode()])

    def _add(self, entry: str | zipfile.ZipInfo, chunks: Iterable[bytes]) -> str:
        digest = hashlib.sha256()
        with self._archive.open(entry, "w", force_zip64=True) as out:
            for chunk in chunks:
                digest.update(chunk)
                out.write(chunk)
        return digest.hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The file is private, gets its name only once it is whole and on disk, and replaces none."""
    _check_free(path)
    _clear_abandoned(path.parent)
    with durable.writing(path, _UNFINISHED) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            yield Writer(archive)
        # A hard link would refuse a taken name by itself, but memory sticks have none.
        _check_free(path)


def _clear_abandoned(folder: Path) -> None:
    """What killed backups left. A live one holds its lock, or is about to take it."""
    for path in folder.glob(f"{_UNFINISHED}*"):
        with suppress(OSError), path.open("r+b") as file:
            if path.stat().st_mtime < time.time() - 60:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()


def _check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists, and a backup replaces nothing. Name a new file.")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent}: no such folder.")


class Reader:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        if _MANIFEST not in archive.NameToInfo:
            raise InputError(f"{path}: is not a backup of this workbench, or is damaged.")
        with self._undamaged(_MANIFEST):
            text = archive.read(_MANIFEST)
        try:
            heading = _Heading.model_validate_json(text)
            if heading.textocr_backup > FORMAT:
                raise self.too_new(heading.release)
            self.manifest = Manifest.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{part}: " for part in first["loc"][:1])
            raise InputError(f"{path}: is damaged: {_MANIFEST}: {where}{first['msg']}") from None

    def too_new(self, release: str) -> InputError:
        return InputError(
            f"{self.path}: was made by a newer release ({release}). Upgrade, and restore it then."
        )

    def table(self, name: str) -> IO[bytes]:
        return self._archive.open(f"tables/{name}")

    def file(self, name: str) -> IO[bytes]:
        return self._archive.open(f"files/{name}")

    def file_size(self, name: str) -> int:
        return self._archive.getinfo(f"files/{name}").file_size

    def verify(self, progress: Progress) -> None:
        """Read it all, so that a damaged backup is refused before anything is written."""
        sums = {f"tables/{name}": table.sha256 for name, table in self.manifest.tables.items()}
        sums |= {f"files/{name}": sha256 for name, sha256 in self.manifest.files.items()}
        for done, (entry, sha256) in enumerate(sums.items()):
            progress("Checking", done, len(sums))
            with self._undamaged(entry), self._archive.open(entry) as file:
                if checksum(file) != sha256:
                    raise ValueError("its checksum is wrong")

    @contextmanager
    def _undamaged(self, entry: str) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise InputError(f"{self.path}: is damaged at {entry} ({error}).") from None


def checksum(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(CHUNK):
        digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE:
            raise InputError(f"{path}: is cut off or damaged, or is not a backup.") from None
        yield Reader(path, archive)
