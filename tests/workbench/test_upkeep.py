"""Clearing up, and the daily backup."""

import os
import subprocess
import sys
import time

import pytest

from core import outages
from tests.scenes import write
from workbench import home, leftovers
from workbench.backups import automatic

_DAY = 24 * 3600


def age(path, seconds):
    for one in (path, *path.rglob("*")):
        os.utime(one, (time.time() - seconds,) * 2)


def left(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in found}


def test_what_a_killed_process_left_goes_and_what_a_live_one_uses_stays(tmp_path):
    def process(code):
        command = [sys.executable, "-c", f"from workbench.leftovers import *; {code}"]
        piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(command, env=os.environ | {"TEXTOCR_HOME": str(tmp_path)}, **piped)

    kept = {
        "files/photos/ab/abc",
        "scratch/sights/ab/abc",
        "backups/daily.zip",
        "scratch/thesis.tex",
    }
    live = {
        "scratch/tmp_zipping/labels/old",
        "scratch/tmp_zipping/sums",
        "files/photos/ab/.partial-new",
    }
    dead = {
        "scratch/tmp12345678/labels/a",
        "scratch/tmp12345678.upload.jpg",
        "files/.partial-a",
        "backups/.partial-b",
    }
    with process("enter(); print(flush=True); input()") as busy:
        busy.stdout.readline()
        write(tmp_path, dict.fromkeys(kept | live | dead, b""))
        age(tmp_path, _DAY)
        age(tmp_path / "scratch/tmp_zipping/sums", 600)
        age(tmp_path / "files/photos/ab/.partial-new", 600)
        process("clear()").communicate()
        assert left(tmp_path) == kept | live
        busy.kill()
    process("clear()").communicate()
    assert left(tmp_path) == kept


def test_the_cache_and_the_log_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(leftovers.home, "SIGHTS", tmp_path / "sights")
    monkeypatch.setattr(leftovers, "_MOST_CACHED", 250)
    monkeypatch.setattr(leftovers, "_MOST_LOGGED", 200)
    monkeypatch.setattr(leftovers, "enter", lambda: 0)
    monkeypatch.setattr(home, "DATABASE_LOG", log := tmp_path / "log")
    for days in range(1, 5):
        age(write(tmp_path / "sights" / str(days), {"seen": bytes(100)}), days * _DAY)
    log.write_text("".join(f"line {n}\n" for n in range(100)))
    leftovers.clear()
    assert left(tmp_path / "sights") == {"1/seen", "2/seen"}
    assert log.read_text() == "line 98\nline 99\n"


@pytest.mark.django_db(transaction=True)
def test_there_is_one_backup_a_day_and_a_week_of_them(project, tmp_path, monkeypatch):
    monkeypatch.setattr(home, "BACKUPS", tmp_path)
    earlier = [f"daily-2020-01-0{day}T030000.zip" for day in range(1, 8)]
    age(write(tmp_path, dict.fromkeys([*earlier, "daily-mine.zip"], b"")), _DAY + 1)
    with monkeypatch.context() as full:
        full.setattr(outages, "_LEAST_FREE", 1 << 62)
        with pytest.raises(OSError, match="No room"):
            automatic.daily(lambda *_: None)
    assert left(tmp_path) == {*earlier, "daily-mine.zip"}
    made = automatic.daily(lambda *_: None)
    assert automatic.daily(lambda *_: None) is None
    assert left(tmp_path) == {made.name, *earlier[1:], "daily-mine.zip"}
