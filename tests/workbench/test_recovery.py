"""`backup` and `restore` as an operator uses them."""

import hashlib

import pytest

from benchmarks.installation import Installation, wait_until
from tests.backup_fixture import FOLDER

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


def test_the_wrong_folder_is_left_alone(tmp_path):
    (tmp_path / "letter.txt").touch()
    assert "holds letter.txt" in refusal(Installation(tmp_path), "restore", BACKUPS[-1])
    assert "holds no database" in refusal(Installation(tmp_path / "typo"), "backup", tmp_path / "b")
    assert [path.name for path in tmp_path.iterdir()] == ["letter.txt"]
