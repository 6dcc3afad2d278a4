"""Files to and from the workbench. None is held in memory."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx

from textocr.client.connection import Connection, checked, parsed
from textocr.client.errors import ClientError, Unavailable
from textocr.errors import InputError
from textocr.formats.sources import Source, on_disk
from textocr.progress import Progress

type Place = str | os.PathLike[str]

_MOST_FILES, _MOST_BYTES = 50, 16_000_000


def files_named(places: Iterable[Place]) -> list[tuple[str, Source]]:
    """By their paths below the folders given or, if two would share one, with the folders' too."""
    try:
        found = on_disk(map(Path, places))
    except InputError as error:
        raise ClientError(str(error)) from None
    if not found:
        raise ClientError("There is no file to upload.")
    if len({source.name for source in found}) == len(found):
        return [(source.name, source) for source in found]
    paths = {Path(source.path).absolute(): source for source in found}
    root = os.path.commonpath([path.parent for path in paths])
    return [(path.relative_to(root).as_posix(), source) for path, source in paths.items()]


def _batches(files: list[tuple[str, Source]]) -> Iterator[list[tuple[str, Source]]]:
    start = size = 0
    for end, (_, source) in enumerate(files, start=1):
        size += source.size
        if end - start == _MOST_FILES or size >= _MOST_BYTES or end == len(files):
            yield files[start:end]
            start, size = end, 0


def upload(connection: Connection, path: str, files: list[tuple[str, Source]]) -> None:
    done = 0
    with connection.progress() as progress:
        for batch in _batches(files):
            progress("Uploading", done, len(files))
            with ExitStack() as stack:
                parts = [("file", ("file", stack.enter_context(one.open()))) for _, one in batch]
                names = {"name": [name for name, _ in batch]}
                connection.send("POST", path, repeatable=True, data=names, files=parts)
            done += len(batch)


def upload_one(connection: Connection, path: str, file: Place) -> Any:
    with Path(file).open("rb") as opened:
        return parsed(connection.send("POST", path, repeatable=False, files={"file": opened}))


def download(connection: Connection, path: str, to: Place, sha256: str = "") -> Path:
    """`to` appears only when it is whole. With a checksum, a later call resumes a broken one."""
    target = Path(to)
    if target.is_dir():
        raise ClientError(f"{target} is a folder. Give the name of the file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f"{target.name}.{sha256[:12] or 'new'}.part")
    if not sha256:
        part.unlink(missing_ok=True)
    part.touch()
    with connection.progress() as progress:
        while not _fetch_patiently(connection, path, part, progress):
            pass
    if sha256:
        with part.open("rb") as file:
            is_sound = hashlib.file_digest(file, "sha256").hexdigest() == sha256
        if not is_sound:
            part.unlink()
            raise ClientError(f"{target.name} did not match its checksum. Download it again.")
    return part.replace(target)


def _fetch_patiently(connection: Connection, path: str, part: Path, progress: Progress) -> bool:
    """False if it broke off after getting somewhere, which earns it its patience anew."""
    had = part.stat().st_size
    for is_last in connection.attempts():
        try:
            _fetch_rest(connection, path, part, progress)
            break
        except (httpx.TransportError, Unavailable) as error:
            if part.stat().st_size > had:
                return False
            if is_last:
                raise connection.unavailable(error) from error
    return True


def _fetch_rest(connection: Connection, path: str, part: Path, progress: Progress) -> None:
    had = part.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={had}-"} if had else {})
    with connection.http.stream("GET", path, headers=headers, follow_redirects=True) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # all of it had arrived
        resumed = checked(response).status_code == httpx.codes.PARTIAL_CONTENT
        with part.open("ab" if resumed else "wb") as file:
            total = file.tell() + int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress("Downloading, in MB", file.tell() // 10**6, total // 10**6)
