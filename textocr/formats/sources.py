"""List the files in what a user gave: files, folders and archives."""

import io
import lzma
import os
import shutil
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from textocr import limits
from textocr.errors import InputError, is_out_of_room
from textocr.formats.record import Findings

PHOTO_SUFFIXES = frozenset(
    ".jpg .jpeg .jfif .png .webp .tif .tiff .heic .heif .bmp .gif".split()  # noqa: SIM905
)
DATASHEET, CHECKSUMS = "DATASHEET.md", "SHA256SUMS"  # beside the labels in our own exports
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", DATASHEET.lower(), CHECKSUMS.lower()}
# RuntimeError is how zipfile reports a password or an unknown compression method.
_UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


@contextmanager
def unreadable_as(verdict: str, *also: type[Exception]) -> Iterator[None]:
    """Blame the file for what goes wrong in reading it. A full disk is not its fault."""
    blamed: tuple[type[Exception], ...] = _UNREADABLE + also
    try:
        yield
    except blamed as error:
        if is_out_of_room(error) or isinstance(error, InputError):
            raise
        raise InputError(f"{verdict}: {error}") from error


@dataclass(frozen=True)
class Source:
    name: str  # its path below the folder or zip given
    path: str  # its path as the user knows it, for messages
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self) -> bytes:
        with unreadable_as("cannot be read"), self.open() as file:
            return file.read()

    def read_photo(self) -> bytes:
        if self.size > limits.MAX_PHOTO_BYTES:
            raise InputError(f"over the limit of {limits.MAX_PHOTO_BYTES / 1e6:g} MB for a photo")
        return self.read()

    def text(self) -> str:
        try:
            return self.read().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def clean_name(name: str) -> str:
    """A relative path with forward slashes, spelt the same whichever system wrote it."""
    text = name.encode(errors="replace").decode().replace("\\", "/").replace("\0", "")
    parts = unicodedata.normalize("NFC", text).split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def on_disk(paths: Iterable[Path]) -> list[Source]:
    found = []
    for given in paths:
        if not given.exists():
            raise InputError(f"{given}: no such file or folder")
        root = given if given.is_dir() else given.parent
        for file in _walk(given) if given.is_dir() else [given]:
            shown = str(file).encode(errors="replace").decode()
            size = file.stat().st_size if file.exists() else 0
            name = clean_name(str(file.relative_to(root)))
            found.append(Source(name, shown, size, partial(io.FileIO, file)))
    return found


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = sorted(f for f in folders if Path(parent, f).resolve() not in seen)
        yield from (Path(parent, file) for file in sorted(files))


def unpack(sources: Iterable[Source], stack: ExitStack, findings: Findings) -> Iterator[Source]:
    """Drop hidden files, and replace each archive by its members, readable until `stack` closes."""
    for source in filter(_wanted, sources):
        kind = "tar" if source.name.lower().endswith(_TARS) else source.suffix[1:]
        if kind not in ("zip", "tar"):
            yield source
            continue
        try:
            with unreadable_as(f"the {kind} cannot be read", ValueError):
                members = _zipped(source, stack) if kind == "zip" else _tarred(source, stack)
                yield from filter(_wanted, members)
        except InputError as error:
            findings.skip(source.path, error)


def _wanted(source: Source) -> bool:
    return not any(part[:1] == "." or part.lower() in _CLUTTER for part in source.name.split("/"))


def _check_swelling(source: Source, unpacked: int) -> None:
    if unpacked > max(limits.MAX_ZIP_BYTES, limits.MAX_ZIP_RATIO * source.size):
        raise InputError(
            f"unpacks to {unpacked / 1e9:.1f} GB, over {limits.MAX_ZIP_RATIO} times its size"
        )


def _member(archive: Source, path: str, size: int, opener: Callable[[], IO[bytes]]) -> Source:
    name = clean_name(path)
    folder = PurePosixPath(archive.name).parent
    return Source(str(folder / name), f"{archive.path}/{name}", size, opener)


def _zipped(source: Source, stack: ExitStack) -> list[Source]:
    archive = zipfile.ZipFile(stack.enter_context(source.open()))
    _check_swelling(source, sum(member.file_size for member in archive.infolist()))
    return [
        _member(source, _zipped_name(member), member.file_size, partial(archive.open, member))
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.filename.endswith(("/", "\\"))
    ]


def _zipped_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    with suppress(UnicodeError):
        if not member.flag_bits & 0x800:
            return member.filename.encode("cp437").decode()
    return member.filename


def _tarred(source: Source, stack: ExitStack) -> list[Source]:
    """A tar can only be read in order, so its files are copied out, under names of our own."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    members, unpacked = [], 0
    with source.open() as file, tarfile.open(fileobj=file, mode="r|*") as archive:
        for number, member in enumerate(archive):
            unpacked += member.size + tarfile.BLOCKSIZE
            _check_swelling(source, unpacked)
            if member.isfile() and (content := archive.extractfile(member)):
                copy = folder / str(number)
                with copy.open("wb") as target:
                    shutil.copyfileobj(content, target)
                members.append(_member(source, member.name, member.size, partial(io.FileIO, copy)))
    return sorted(members, key=lambda member: member.name)
