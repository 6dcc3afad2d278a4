"""`backup` and `restore` as an operator uses them."""

import hashlib

import pytest
from django.db import connection

from benchmarks.installation import Installation, wait_until
from benchmarks.servers import minio
from tests.backup_fixture import FOLDER
from workbench import home
from workbench.backups import archive

BACKUPS = sorted(FOLDER.glob("*.zip"))


def exports_as_promised(installation, backup, out):
    installation.json("export", "Signs", "--version", 1, "--out", out)
    promised = [line.split() for line in backup.with_suffix(".sha256").read_text().splitlines()]
    assert len(promised) > 4
    for digest, name in promised:
        assert hashlib.sha256((out / name).read_bytes()).hexdigest() == digest, name


def refusal(installation, *arguments):
    done = installation.run(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_the_backup_of_every_release_exports_the_same_files(backup, installation, tmp_path):
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    assert refusal(installation, "restore", cut).startswith(f"{cut}: is cut off")
    assert installation.json("restore", backup)["missing"] == []
    exports_as_promised(installation, backup, tmp_path / "out")


def test_a_lost_database_comes_back_from_the_daily_backup(installation, tmp_path):
    installation.json("restore", BACKUPS[-1])
    with installation.up():
        made = installation.json("backup", tmp_path / "whole.zip")
        wait_until(lambda: list((installation.home / "backups").glob("daily-*.zip")))
    assert made["bytes"] == (tmp_path / "whole.zip").stat().st_size
    (daily,) = (installation.home / "backups").iterdir()
    assert "is not empty" in refusal(installation, "restore", daily)

    (installation.home / "postgres").rename(installation.home / "postgres.old")
    (installation.home / "files").rename(tmp_path / "files")
    assert "none of its photos is here" in refusal(installation, "restore", daily)
    (tmp_path / "files").replace(installation.home / "files")
    assert installation.json("restore", daily)["missing"] == []
    exports_as_promised(installation, BACKUPS[-1], tmp_path / "out")
    assert installation.processes() == []


@pytest.mark.django_db(transaction=True)
def test_it_moves_to_a_database_and_a_bucket_of_ones_own(tmp_path):
    connection.cursor().execute("CREATE DATABASE moved")
    with minio(tmp_path) as (variables, s3):
        s3.create_bucket(Bucket="files")
        variables["DATABASE_URL"] = f"postgres://textocr@/moved?host={home.SOCKETS}"
        moved = Installation(tmp_path / "home", variables | {"TEXTOCR_STORAGE_URL": "s3://files/a"})
        restored = moved.json("restore", BACKUPS[-1])
        assert s3.list_objects_v2(Bucket="files")["KeyCount"] == restored["files"]
        moved.json("backup", tmp_path / "again.zip")
    with archive.reading(BACKUPS[-1]) as first, archive.reading(tmp_path / "again.zip") as second:
        second.verify(lambda *_: None)
        assert second.manifest.files == first.manifest.files
        assert len({b.manifest.tables["annotator_wordrow"].rows for b in (first, second)}) == 1
    assert not (moved.home / "postgres").exists()


def test_the_wrong_folder_is_left_alone(tmp_path):
    (tmp_path / "letter.txt").touch()
    assert "holds letter.txt" in refusal(Installation(tmp_path), "restore", BACKUPS[-1])
    assert "holds no database" in refusal(Installation(tmp_path / "typo"), "backup", tmp_path / "b")
    assert [path.name for path in tmp_path.iterdir()] == ["letter.txt"]
