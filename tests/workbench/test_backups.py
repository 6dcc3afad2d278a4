"""Making and restoring backups, in this process. `test_recovery` uses the commands."""

import hashlib
import json
import os
import random
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from annotator import downloads, exports
from annotator.models import Download, Export, Import, Photo, Upload
from annotator.packaging import Packing
from core.models import Project
from ml.runs.models import Run
from tests.backup_fixture import fill
from tests.helpers import at_once, bring
from tests.scenes import labelled
from textocr.errors import InputError
from workbench import home, upgrading
from workbench.backups import archive, making
from workbench.backups.making import backup_make
from workbench.backups.restoring import backup_restore, check_empty, database_is_used

pytestmark = pytest.mark.django_db(transaction=True)


def quietly(*_):
    pass


def wipe():
    call_command("flush", interactive=False, inhibit_post_migrate=True)
    shutil.rmtree(home.FILES)
    home.create()


def files():
    found = (path for path in home.FILES.rglob("*") if path.is_file())
    return {path.relative_to(home.FILES).as_posix(): path.read_bytes() for path in found}


def rows():
    with connection.cursor() as cursor:
        return {
            table: sorted(cursor.execute(f"SELECT t::text FROM {table} t").fetchall())
            for table in connection.introspection.table_names()
        }


def shape():
    with connection.cursor() as cursor:
        definitions = cursor.execute(
            """SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' UNION ALL
               SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
               WHERE connamespace = 'public'::regnamespace ORDER BY 1"""
        ).fetchall()
    # Read back in, a condition has its casts in other places.
    return [re.sub(r"::text(\[])?|[()]", "", text) for (text,) in definitions]


def store(name):
    return default_storage.save(name, ContentFile(name.encode()))


@pytest.fixture(autouse=True)
def no_files_of_other_tests():
    shutil.rmtree(home.FILES)
    home.create()


@pytest.fixture
def small(project, tmp_path):
    """A backup of one photo, of a database and a storage that are now empty."""
    bring(project, labelled([1]), "accepted")
    backup_make(path := tmp_path / "small.zip", quietly, with_files=True)
    wipe()
    return path


def rewritten(path, change):
    """A sound zip, in which `change` has been at the manifest and the other entries."""
    with zipfile.ZipFile(path) as original:
        entries = {name: original.read(name) for name in original.namelist()}
    manifest = json.loads(entries.pop("manifest.json"))
    change(manifest, entries)
    with zipfile.ZipFile(changed := path.with_name("changed.zip"), "w") as out:
        for name, data in (entries | {"manifest.json": json.dumps(manifest)}).items():
            out.writestr(name, data)
    return changed


def test_every_row_and_file_comes_back_and_work_carries_on(tmp_path):
    export, people = fill()
    about = {"project": export.project, "export": export, "model": "spotter", "preset": "smoke"}
    results = {"weights_file": store("runs/1/weights"), "files": {"a": store("runs/1/a.json")}}
    Run.objects.create(**about, **results, state="succeeded")
    running = Run.objects.create(**about, state="running", checkpoint_file=store("runs/2/point"))
    gone = Project.objects.create(name="Deleted")
    Project.objects.filter(pk=gone.pk).delete()
    stored = files()
    zipped = downloads.download_request(export=export, packing=Packing(), by=None)
    downloads.download_perform(zipped.pk)
    zipped.refresh_from_db()
    before, indexes = rows(), shape()

    made = backup_make(path := tmp_path / "all.zip", quietly, with_files=True)
    assert (made.files, made.missing, path.stat().st_mode & 0o777) == (len(stored), [], 0o600)
    with archive.reading(path) as backup:
        assert before.keys() - backup.manifest.tables.keys() == {"django_migrations"}
    with pytest.raises(InputError, match="is not empty"):
        check_empty()
    wipe()
    backup_restore(path, quietly)

    after = rows()
    changed = {table for table in before if before[table] != after[table]}
    assert changed <= {
        *("annotator_export", "runs_run", "assist_sweep"),  # those that are queued again
        *("annotator_download", "core_activity", "django_migrations"),
    }
    assert (files(), shape(), home.SECRET_KEY.read_text()) == (stored, indexes, settings.SECRET_KEY)
    assert Project.objects.create(name="New").pk > gone.pk
    assert people["admin"].get(f"/api/runs/{running.pk}/").json()["state"] == "queued"
    assert Run.objects.get(pk=running.pk).checkpoint_file == "runs/2/point"
    exports.export_perform(Export.objects.get(number=2).pk)
    assert Export.objects.get(number=2).totals == export.totals
    downloads.download_perform(
        downloads.download_request(export=export, packing=Packing(), by=None).pk
    )
    assert Download.objects.get().sha256 == zipped.sha256


def test_it_is_of_one_moment_while_rows_and_files_come_and_go(project, tmp_path):
    task = Import.objects.create(project=project, options={})
    bring(project, labelled([1]), "accepted")

    def arrive():
        bring(project, labelled([2]), "accepted")
        task.uploads.create(name="spent", file=store("uploads/spent"), size=1)

    def spend():
        default_storage.delete("uploads/spent")
        Upload.objects.all().delete()

    due = [
        ("Copying files", arrive),  # after the first listing
        ("Copying files", spend),  # after the snapshot
        ("Copying tables", lambda: bring(project, labelled([3]), "accepted")),
    ]

    def meddle(stage, done, total):
        if due and stage == due[0][0] and (stage == "Copying tables" or not done):
            at_once(lambda deed: deed(), [due.pop(0)[1]])

    made = backup_make(path := tmp_path / "busy.zip", meddle, with_files=True)
    assert (due, made.missing) == ([], [])
    wipe()
    assert backup_restore(path, quietly).missing == []
    assert (project.images.count(), project.wordrow_set.count(), Upload.objects.count()) == (
        2,
        6,
        0,
    )


def test_a_lost_file_is_named_and_the_rest_is_saved(project, tmp_path):
    bring(project, labelled([1]))
    default_storage.delete(lost := Photo.objects.get().thumbnail_file)
    made = backup_make(tmp_path / "backup.zip", quietly, with_files=True)
    assert (made.files, made.missing) == (len(files()), [lost])


def test_no_half_file_is_left_and_none_is_replaced(project, tmp_path):
    path = tmp_path / "backup.zip"

    def interrupt(*_):
        assert not path.exists()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backup_make(path, interrupt, with_files=True)
    assert list(tmp_path.iterdir()) == []
    for progress in (lambda *_: path.write_text("made meanwhile"), interrupt):
        with pytest.raises(InputError, match="already exists"):
            backup_make(path, progress, with_files=True)
        assert [p.read_text() for p in tmp_path.iterdir()] == ["made meanwhile"]


def test_a_disk_that_fills_in_mid_table_ends_the_backup(project, tmp_path, monkeypatch):
    def fill(self, name, chunks):
        for chunk in chunks:
            Path("/dev/full").write_bytes(chunk)
        return ""

    monkeypatch.setattr(making, "_ROWS_AT_ONCE", 1)
    monkeypatch.setattr(archive.Writer, "table", fill)
    with pytest.raises(OSError, match="No space"):
        backup_make(tmp_path / "backup.zip", quietly, with_files=True)
    assert (list(tmp_path.iterdir()), Project.objects.count()) == ([], 1)


def test_the_next_backup_clears_what_a_killed_one_left(tmp_path):
    with archive.writing(tmp_path / "slow.zip"):
        (slow,) = tmp_path.iterdir()
        (dead := slow.with_name(f"{slow.name}x")).touch()
        for path in (slow, dead):
            os.utime(path, (0, 0))
        with archive.writing(tmp_path / "next.zip"):
            assert (slow.exists(), dead.exists()) == (True, False)


def test_damage_anywhere_is_refused_by_name_or_changes_nothing(small):
    whole, chance, refused = small.read_bytes(), random.Random(0), 0
    with archive.reading(small) as backup:
        manifest = backup.manifest
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        cut = chance.random() < 0.1
        small.write_bytes(whole[: chance.randrange(len(whole))] if cut else damaged)
        try:
            with archive.reading(small) as backup:
                backup.verify(quietly)
                assert (backup.manifest, cut) == (manifest, False)
        except InputError as error:
            refused += str(error).startswith(f"{small}: ")
    assert refused > 100


def test_a_refused_backup_leaves_nothing_and_another_try_works(small, tmp_path):
    def outside(name):
        def change(manifest, entries):
            manifest["files"][name] = hashlib.sha256(b"").hexdigest()
            entries[f"files/{name}"] = b""

        return change

    def dangling(manifest, entries):
        entries["tables/core_project"] = b""
        manifest["tables"]["core_project"]["sha256"] = hashlib.sha256(b"").hexdigest()

    def orphaned(manifest, entries):
        table, name = manifest["tables"]["annotator_wordrow"], "tables/annotator_wordrow"
        first, rest = entries[name].split(b"\n", 1)
        cells = first.split(b"\t")
        cells[table["columns"].index("job_id")] = b"1"
        entries[name] = b"\t".join(cells) + b"\n" + rest
        table["sha256"] = hashlib.sha256(entries[name]).hexdigest()

    for change, cause in [
        (lambda m, _: m.update(textocr_backup=2, release="9.0", tables=0), r"newer release \(9.0"),
        (lambda m, _: m["migrations"].append(["core", "0999_later"]), "newer release"),
        (lambda m, _: m["migrations"].pop(0), "damaged"),
        (lambda m, _: m["tables"].pop("core_user"), "table core_user"),
        (lambda m, _: m["tables"]["core_user"]["columns"].append('x"; --'), "table core_user"),
        (lambda m, _: m.pop("files"), "damaged: manifest.json: files"),
        (lambda _, e: e.pop("tables/core_user"), "damaged at tables/core_user"),
        (lambda _, e: e.update({min(e): b"another photo"}), "damaged at files/photos"),
        (outside("../escaped"), "leads out of the data folder"),
        (outside(str(tmp_path / "escaped")), "leads out of the data folder"),
        (dangling, "rows do not fit"),
        (orphaned, "job that does not exist"),
    ]:
        with pytest.raises(InputError, match=rf"changed\.zip: .*{cause}"):
            backup_restore(rewritten(small, change), quietly)
        assert (files(), database_is_used(), upgrading.applied()) == ({}, False, upgrading.known())
    assert not [*tmp_path.glob("escaped"), *home.HOME.glob("escaped")]
    assert backup_restore(small, quietly).projects == 1


def test_a_file_of_another_workbench_is_not_replaced(small):
    with archive.reading(small) as backup:
        name = max(backup.manifest.files)
    store(name)
    with pytest.raises(InputError, match="already holds another"):
        backup_restore(small, quietly)
    assert files() == {name: name.encode()}
