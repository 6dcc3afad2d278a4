"""Write a backup of one moment, while people work. Nothing that they do waits for it."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import batched
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from textocr.errors import InputError
from textocr.progress import Progress
from workbench import upgrading
from workbench.backups import archive, stored

_ROWS_AT_ONCE = 5000
# Whatever the server's defaults: values in forms that any PostgreSQL reads back exactly, and time.
SESSION = """SET LOCAL IntervalStyle = iso_8601;
    SET LOCAL extra_float_digits = 3; SET LOCAL statement_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = 0"""
quoted = connection.ops.quote_name


@dataclass(frozen=True)
class Made:
    rows: int
    files: int
    missing: list[str]  # files that a row names and the storage has lost


def backup_make(path: Path, progress: Progress, *, with_files: bool) -> Made:
    migrations = upgrading.applied_checked()
    tables = upgrading.tables(migrations)
    with archive.writing(path) as out:
        files = _Files(out, progress)
        if with_files:
            # Most of them before the snapshot, which held for hours would bloat the database.
            files.copy(stored.names(tables))
        while True:
            with _snapshot(tables, migrations):
                made_at, named = timezone.now(), stored.names(tables) if with_files else set()
                # A spent upload or checkpoint may be deleted at any time. A later snapshot will
                # not name it.
                if files.copy(named):
                    written = _tables_write(out, tables, progress)
                    break
        manifest = archive.Manifest(
            release=version("textocr-workbench"),
            made_at=made_at,
            secret_key=settings.SECRET_KEY,
            migrations=sorted(migrations),
            tables=written,
            files={name: files.copied[name] for name in sorted(named & files.copied.keys())},
            with_files=with_files,
        )
        out.manifest(manifest)
    rows = sum(table.rows for table in written.values())
    return Made(rows, len(manifest.files), sorted(named - files.copied.keys()))


class _Files:
    def __init__(self, out: archive.Writer, progress: Progress) -> None:
        self._out, self._progress = out, progress
        self.copied: dict[str, str] = {}  # their checksums
        self._gone: set[str] = set()

    def copy(self, names: set[str]) -> bool:
        """False if one of them is gone that was not known to be."""
        wanted, gone_before = sorted(names - self.copied.keys()), len(self._gone)
        for done, name in enumerate(wanted):
            self._progress("Copying files", done, len(wanted))
            try:
                with default_storage.open(name) as file:
                    chunks = iter(partial(file.read, archive.CHUNK), b"")
                    self.copied[name] = self._out.file(name, chunks)
            except Exception:  # each kind of storage has its own for a file that has gone
                if default_storage.exists(name):
                    raise
                self._gone.add(name)
        return len(self._gone) == gone_before


@contextmanager
def _snapshot(tables: Mapping[str, object], migrations: upgrading.Migrations) -> Iterator[None]:
    with transaction.atomic(durable=True), connection.cursor() as cursor:
        cursor.execute(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; {SESSION}")
        # Only a migration waits for this. To an older snapshot, a table that it rewrote is empty.
        cursor.execute(f"LOCK {', '.join(map(quoted, tables))} IN ACCESS SHARE MODE")
        if upgrading.applied() != migrations:
            raise InputError("The database was upgraded during the backup. Start it again.")
        yield


def _tables_write(
    out: archive.Writer, tables: Mapping[str, type[Model]], progress: Progress
) -> dict[str, archive.Table]:
    written: dict[str, archive.Table] = {}
    with connection.wrap_database_errors, connection.cursor() as cursor:

        def chunks(name: str, columns: list[str]) -> Generator[bytes]:
            listed = ", ".join(map(quoted, columns))
            with cursor.copy(f"COPY {quoted(name)} ({listed}) TO STDOUT") as copy:
                for rows in batched(copy, _ROWS_AT_ONCE):
                    progress("Copying tables", len(written), len(tables))
                    yield b"".join(rows)

        for name, model in sorted(tables.items()):
            columns = upgrading.columns(model)
            with closing(chunks(name, columns)) as copied:  # an open COPY would block the rollback
                sha256, rows = out.table(name, copied), cursor.rowcount
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)",
                [quoted(name), model._meta.pk.column or columns[0]],
            )
            (last_id,) = cursor.fetchone()
            written[name] = archive.Table(
                columns=columns, rows=rows, sha256=sha256, last_id=last_id
            )
    return written
