"""A later release is played by more migrations of the sessions app."""

import sys
import textwrap

import psycopg
import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from core.models import Project
from textocr.errors import InputError
from workbench import home, upgrading
from workbench.backups import archive
from workbench.backups.restoring import backup_restore
from workbench.embedded import postgres
from workbench.startup import database_update

pytestmark = pytest.mark.django_db(transaction=True)

_RENAME = """migrations.RunSQL("UPDATE core_project SET name = name || ' 2'", "")"""
_LOG = """migrations.RunSQL(
    "INSERT INTO core_activity (project_id, text) SELECT id, name FROM core_project", "")"""
_ALTER = """migrations.RunSQL(
    "ALTER TABLE core_activity ADD later int", "ALTER TABLE core_activity DROP later")"""


@pytest.fixture
def release(project, settings, tmp_path, monkeypatch):
    def install(*operations):
        (package := tmp_path / "later").mkdir()
        (package / "__init__.py").touch()
        first = "from django.contrib.sessions import migrations as m\n"
        first += "Migration = __import__(f'{m.__name__}.0001_initial', fromlist=['']).Migration"
        (package / "0001_initial.py").write_text(first)
        names = ["0001_initial", *(f"{n + 2:04}_later" for n in range(len(operations)))]
        for before, name, operation in zip(names, names[1:], operations, strict=False):
            body = f"dependencies = [('sessions', '{before}')]\noperations = [{operation}]"
            head = "from django.db import migrations\nclass Migration(migrations.Migration):\n"
            (package / f"{name}.py").write_text(head + textwrap.indent(body, "    "))
        monkeypatch.syspath_prepend(tmp_path)
        settings.MIGRATION_MODULES = {"sessions": "later"}

    monkeypatch.setattr(home, "BACKUPS", tmp_path / "backups")
    monkeypatch.setattr(postgres, "IN_USE", False)  # or other tests' idle connections would count
    yield install
    call_command("migrate", "sessions", "0001", verbosity=0, skip_checks=True)
    for name in [name for name in sys.modules if name.partition(".")[0] == "later"]:
        del sys.modules[name]


def test_an_upgrade_backs_up_first_and_the_later_release_restores_that(release):
    older = upgrading.applied()
    database_update()
    assert not home.BACKUPS.exists()
    release(_RENAME, _LOG, _ALTER)
    database_update()
    assert (Project.objects.get().name, upgrading.applied()) == ("Signs 2", upgrading.known())
    (path,) = home.BACKUPS.iterdir()
    with archive.reading(path) as backup:
        assert set(backup.manifest.migrations) == older
    backup_restore(path, lambda *_: None)
    assert (Project.objects.get().name, upgrading.applied()) == ("Signs 2", upgrading.known())


def test_a_failed_upgrade_changes_nothing(release):
    older = upgrading.applied()
    release(_RENAME, 'migrations.RunSQL("SELECT 1 / 0")')
    with pytest.raises(InputError, match=r"changed nothing.*division by zero"):
        database_update()
    assert (Project.objects.get().name, upgrading.applied()) == ("Signs", older)


def test_nothing_is_upgraded_under_a_running_release(release, monkeypatch):
    monkeypatch.setattr(postgres, "IN_USE", True)
    release(_RENAME)
    with (
        psycopg.connect(**connection.get_connection_params()),
        pytest.raises(InputError, match="older release is running"),
    ):
        database_update()
    assert Project.objects.get().name == "Signs"


def test_a_newer_database_is_refused():
    (recorder := MigrationRecorder(connection)).record_applied("core", "0999_later")
    try:
        with pytest.raises(InputError, match=r"newer than this one.*core\.0999_later"):
            database_update()
    finally:
        recorder.record_unapplied("core", "0999_later")
