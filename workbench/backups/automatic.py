"""The backups that nobody asks for: of the database alone, in the data folder, and few."""

import errno
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from core.outages import disk_is_full
from textocr.progress import Progress
from workbench import home
from workbench.backups.making import backup_make
from workbench.backups.restoring import database_is_used

_KEPT = {"daily": 7, "before-upgrade": 3}


def daily(progress: Progress) -> Path | None:
    """Unless there is one of the last 24 hours, or nothing to lose."""
    now = timezone.now().timestamp()
    ages = (now - path.stat().st_mtime for path in _existing("daily"))
    if any(abs(age) < timedelta(days=1).total_seconds() for age in ages) or not database_is_used():
        return None
    return _make("daily", progress)


def before_upgrade(progress: Progress) -> Path:
    return _make("before-upgrade", progress)


def _existing(kind: str) -> list[Path]:
    """Oldest first."""
    return sorted(home.BACKUPS.glob(f"{kind}-????-??-??T??????.zip"))


def _make(kind: str, progress: Progress) -> Path:
    path = home.BACKUPS / f"{kind}-{timezone.now():%Y-%m-%dT%H%M%S}.zip"

    def sparing_the_disk(stage: str, done: int, total: int) -> None:
        if disk_is_full():  # the last of it is the database's
            raise OSError(errno.ENOSPC, "No room on the disk for a backup", str(path))
        progress(stage, done, total)

    home.BACKUPS.mkdir(mode=0o700, exist_ok=True)
    earlier = _existing(kind)
    backup_make(path, sparing_the_disk, with_files=False)
    for old in earlier[: 1 - _KEPT[kind]]:
        old.unlink(missing_ok=True)
    return path
