"""`backup` and `restore`. Neither migrates first: a backup must work when an upgrade does not."""

import errno
from dataclasses import asdict
from pathlib import Path

from textocr.errors import InputError
from textocr.progress import showing
from workbench import home, upgrading
from workbench.cli import output
from workbench.embedded import postgres
from workbench.startup import workbench_open


def back_up(file: Path, *, as_json: bool) -> None:
    # A mistyped TEXTOCR_HOME must not give a nightly backup of nothing.
    if postgres.IN_USE and not home.DATABASE.exists():
        raise InputError(f"{home.HOME}: holds no database to back up. Is TEXTOCR_HOME right?")
    with workbench_open(migrate=False), showing() as progress:
        from core import activity
        from workbench.backups.making import backup_make

        if not (applied := upgrading.applied()):
            raise InputError("The database is empty, so there is nothing to back up.")
        try:
            made = backup_make(file, progress, with_files=True)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise InputError(f"{file}: its disk is full.") from None
        if applied == upgrading.known():
            activity.record(None, f"Made the backup {file.name!r}")
    size = file.stat().st_size
    said = f"Wrote {file}: {made.rows:,} rows and {made.files:,} files, {size / 1e6:,.1f} MB."
    _report({"file": str(file), "bytes": size, **asdict(made)}, said, made.missing, as_json)


def restore_from(file: Path, *, as_json: bool) -> None:
    file.open("rb").close()  # before a data folder is made in vain
    _check_folder(file)
    with workbench_open(migrate=False), showing() as progress:
        from workbench.backups import restoring

        with upgrading.locked():
            restoring.check_empty()
            done = restoring.backup_restore(file, progress)
    said = (
        f"Restored the backup of {done.made_at:%Y-%m-%d %H:%M} UTC into {home.HOME}: "
        f"{done.rows:,} rows and {done.files:,} files."
    )
    _report(asdict(done), said, done.missing, as_json)


def _check_folder(file: Path) -> None:
    """Of a data folder, the database decides. Any other must hold nothing but what is restored."""
    if home.HOME.exists() and not home.SCRATCH.exists():
        expected = home.FILES, home.BACKUPS, home.HOME / "lost+found", file.resolve()
        if others := set(home.HOME.iterdir()) - set(expected):
            raise InputError(
                f"{home.HOME}: is not empty (it holds {min(others).name}). "
                "Set TEXTOCR_HOME to a new folder."
            )


def _report(result: dict[str, object], said: str, missing: list[str], as_json: bool) -> None:
    output.print_some([f"Missing from the file storage: {name}" for name in missing])
    if as_json:
        output.print_json(result)
    else:
        print(said)
