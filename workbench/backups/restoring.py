"""Fill an empty database and its file storage from a backup: wholly, or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from annotator.models import Download, Photo
from core import activity, background
from core.models import Project, User
from ml.runs.models import Run
from textocr.errors import InputError
from textocr.progress import Progress
from workbench import home, upgrading
from workbench.backups import archive, stored
from workbench.backups.making import SESSION, quoted
from workbench.embedded import postgres

_ORPHANED_WORD = """SELECT 1 FROM annotator_wordrow
    WHERE NOT EXISTS (SELECT FROM annotator_job WHERE id = job_id) LIMIT 1"""


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    projects: int
    rows: int
    files: int
    missing: list[str]  # files that a row names, and that neither backup nor storage holds


def database_is_used() -> bool:
    """Starting the workbench makes tables, but they hold nothing until there is one of these."""
    found = connection.introspection.table_names()
    return any(m._meta.db_table in found and m.objects.exists() for m in (User, Project))


def check_empty() -> None:
    """Call under `upgrading.locked`, and restore under the same."""
    if database_is_used():
        where = home.HOME if postgres.IN_USE else f"Database {connection.settings_dict['NAME']}"
        raise InputError(
            f"{where}: is not empty. Restore into a new data folder (TEXTOCR_HOME) or database."
        )
    if upgrading.others_are_connected():
        raise InputError("The database is in use. Stop the workbench, and restore again.")


def backup_restore(path: Path, progress: Progress) -> Restored:
    with archive.reading(path) as backup, ExitStack() as undo:
        manifest = backup.manifest
        tables = _tables_of(backup)
        backup.verify(progress)
        _files_restore(backup, undo, progress)
        with transaction.atomic(durable=True):
            progress("Making tables", 0, 0)
            _tables_replace(manifest.migrations, tables)
            _rows_load(backup, tables, progress)
            progress("Upgrading", 0, 0)
            upgrading.bring_up_to_date()
            missing = _missing(backup)
            _carry_on(missing)
            activity.record(None, f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC")
            home.secret_key_set(manifest.secret_key)
            # From here on, even a Ctrl-C may find the rows committed. They need their files.
            undo.pop_all()
    rows = sum(table.rows for table in manifest.tables.values())
    return Restored(manifest.made_at, Project.objects.count(), rows, len(manifest.files), missing)


def _tables_of(backup: archive.Reader) -> dict[str, type[Model]]:
    manifest = backup.manifest
    if set(manifest.migrations) - upgrading.known():
        raise backup.too_new(manifest.release)
    if not upgrading.is_possible(manifest.migrations):
        raise InputError(f"{backup.path}: is damaged: its list of migrations has a gap.")
    tables = upgrading.tables(manifest.migrations)
    expected = {name: sorted(upgrading.columns(model)) for name, model in tables.items()}
    given = {name: sorted(table.columns) for name, table in manifest.tables.items()}
    for name in sorted(expected.keys() | given.keys()):
        if expected.get(name) != given.get(name):
            raise InputError(f"{backup.path}: its table {name} is not as its migrations make it.")
    return tables


def _files_restore(backup: archive.Reader, undo: ExitStack, progress: Progress) -> None:
    """Files come before the rows that name them. Those of an earlier try are kept."""
    files = backup.manifest.files
    for done, (name, sha256) in enumerate(files.items()):
        progress("Restoring files", done, len(files))
        if default_storage.exists(name):
            with default_storage.open(name) as present:
                if archive.checksum(present) != sha256:
                    raise InputError(
                        f"The file storage already holds another {name}. Restore into an empty one."
                    )
            continue
        with backup.file(name) as file:
            content = File(file)
            content.size = backup.file_size(name)
            undo.callback(_delete, default_storage.save(name, content))


def _delete(name: str) -> None:
    with suppress(OSError):  # the error that led here says more
        default_storage.delete(name)


def _tables_replace(migrations: upgrading.Migrations, tables: Mapping[str, object]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(SESSION)
        if unused := upgrading.applied_checked():
            old = [*upgrading.tables(unused), MigrationRecorder.Migration._meta.db_table]
            cursor.execute(f"DROP TABLE {', '.join(map(quoted, old))} CASCADE")
        upgrading.migrate(migrations)
        connection.check_constraints()
        cursor.execute(f"TRUNCATE {', '.join(map(quoted, tables))}")  # of rows that those made


def _rows_load(
    backup: archive.Reader, tables: Mapping[str, type[Model]], progress: Progress
) -> None:
    listed = backup.manifest.tables
    try:
        with connection.wrap_database_errors, connection.cursor() as cursor, _bare(list(tables)):
            for done, (name, table) in enumerate(listed.items()):
                columns = ", ".join(map(quoted, table.columns))
                statement = f"COPY {quoted(name)} ({columns}) FROM STDIN"
                with backup.table(name) as rows, cursor.copy(statement) as copy:
                    while chunk := rows.read(archive.CHUNK):
                        progress("Restoring tables", done, len(listed))
                        copy.write(chunk)
                if table.last_id is not None:
                    cursor.execute(
                        "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                        [quoted(name), tables[name]._meta.pk.column, table.last_id],
                    )
            progress("Building indexes", 0, 0)
            # Unlike a foreign key, a trigger does not check the rows that were there before it.
            cursor.execute(_ORPHANED_WORD)
            if cursor.fetchall():
                raise IntegrityError("A word names a job that does not exist.")
    except (DataError, IntegrityError) as error:
        raise InputError(f"{backup.path}: its rows do not fit their tables: {error}") from None


@contextmanager
def _bare(tables: list[str]) -> Iterator[None]:
    """Indexes, triggers and references are made after the rows, which is several times faster."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
               FROM pg_index WHERE indrelid = ANY(%(tables)s::regclass[])
               AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
               UNION ALL
               SELECT format('DROP TRIGGER %%I ON %%s', tgname, tgrelid::regclass),
                      pg_get_triggerdef(oid)
               FROM pg_trigger WHERE tgrelid = ANY(%(tables)s::regclass[]) AND NOT tgisinternal
               UNION ALL
               SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
                      format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname,
                             pg_get_constraintdef(oid))
               FROM pg_constraint WHERE conrelid = ANY(%(tables)s::regclass[]) AND contype = 'f'""",
            {"tables": list(map(quoted, tables))},
        )
        removals, additions = zip(*cursor.fetchall(), strict=True)
        cursor.execute(";".join(removals))
        yield
        cursor.execute(";".join([*additions, f"ANALYZE {', '.join(map(quoted, tables))}"]))


def _missing(backup: archive.Reader) -> list[str]:
    named = stored.names(upgrading.tables(upgrading.applied())) - backup.manifest.files.keys()
    missing = {name for name in named if not default_storage.exists(name)}
    photos = set(Photo.objects.values_list("picture_file", flat=True))
    if not backup.manifest.with_files and photos and photos <= missing:
        raise InputError(
            f"{backup.path}: holds the database alone, and none of its photos is here. "
            f"Copy the old data folder's files/ to {home.FILES}, and restore again."
        )
    return sorted(missing)


def _carry_on(missing: list[str]) -> None:
    Download.objects.filter(state__in=Download.FINISHED).delete()  # their zips are not backed up
    Run.objects.filter(checkpoint_file__in=missing).update(checkpoint_file="")  # they start again
    background.requeue_all()
