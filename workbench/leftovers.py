"""Clear what killed processes leave in the data folder, and keep its cache and log within bounds.

Every process of the workbench shares a lock on scratch/. One that finds no other there knows that
all unfinished files are dead. Otherwise a file is taken for dead once it has long been unchanged.
"""

import fcntl
import os
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from core.durable import PARTIAL
from workbench import home

_IDLE_SECONDS = 6 * 3600
_MOST_CACHED = 30_000_000_000
_MOST_LOGGED = 10_000_000


@cache
def enter() -> float:
    """Hold the lock until this process ends. Returns a time since which all live files date."""
    home.create()
    scratch, since = os.open(home.SCRATCH, os.O_RDONLY), 0.0
    with suppress(BlockingIOError):
        fcntl.flock(scratch, fcntl.LOCK_EX | fcntl.LOCK_NB)
        since = time.time() - 1  # files are stamped by a coarser clock
        for entry in _scratch():
            _remove(entry)
    fcntl.flock(scratch, fcntl.LOCK_SH)
    return since


def clear() -> None:
    before = max(enter(), time.time() - _IDLE_SECONDS)
    partial = f"{PARTIAL}*"
    unfinished = *home.HOME.glob(partial), *home.BACKUPS.glob(partial), *home.FILES.rglob(partial)
    for entry in (*_scratch(), *unfinished):
        with suppress(FileNotFoundError):  # its maker has just finished with it
            if max(path.lstat().st_mtime for path in (entry, *entry.rglob("*"))) < before:
                _remove(entry)
    _cache_trim()
    _log_trim()


def _scratch() -> list[Path]:
    """Only what `tempfile` names: TEXTOCR_HOME may be a folder that had a scratch/ of its own."""
    return [e for e in home.SCRATCH.iterdir() if re.fullmatch(r"tmp\w{8}(\.upload.*)?", e.name)]


def _remove(entry: Path) -> None:
    if entry.is_dir() and not entry.is_symlink():
        shutil.rmtree(entry, ignore_errors=True)
    else:
        entry.unlink(missing_ok=True)


def _cache_trim() -> None:
    """The longest unused go first. It may take a quarter of the room that there is without it."""
    files = []
    for path in home.SIGHTS.glob("*/*"):
        with suppress(FileNotFoundError):
            found = path.stat()
            files.append((max(found.st_atime, found.st_mtime), found.st_size, path))
    taken = sum(size for _, size, _ in files)
    allowed = min(_MOST_CACHED, (shutil.disk_usage(home.SCRATCH).free + taken) // 4)
    for used_at, size, path in sorted(files):
        if taken <= allowed or used_at > time.time() - 60:  # it may still be being written
            break
        path.unlink(missing_ok=True)
        taken -= size


def _log_trim() -> None:
    """In place, as PostgreSQL holds it open."""
    with suppress(FileNotFoundError), home.DATABASE_LOG.open("r+b") as log:
        if log.seek(0, os.SEEK_END) > _MOST_LOGGED:
            log.seek(-_MOST_LOGGED // 10, os.SEEK_END)
            newest = log.read().partition(b"\n")[2]
            log.seek(0)
            log.write(newest)
            log.truncate()
