"""People work over HTTP while the workbench's processes are killed and its disk fills.

The data folder is on a tmpfs in a mount namespace of this benchmark's own, which ends with it. Only
descendants of the `up` that it started are killed. `python -m benchmarks.faults --help` sizes it.
"""

import argparse
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil
from PIL import Image

from benchmarks.faults_people import Ledger, Person
from benchmarks.installation import Installation, wait_until

_PEOPLE, _KILLS = 50, 30
_DISK = "400m"
_THINK_SECONDS, _CALM_SECONDS, _FULL_SECONDS = 2, 4, 20
_TOKEN = "c" * 32  # any will do against CSRF, if cookie and header agree


def run(people: int = _PEOPLE, kills: int = _KILLS) -> dict[str, Any]:
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    with tempfile.TemporaryDirectory() as scratch:
        size = f"--people={people}", f"--kills={kills}", f"--inside={scratch}"
        figures = subprocess.check_output(
            ["unshare", "--mount", *as_user, sys.executable, "-m", "benchmarks.faults", *size],
            cwd=Path(__file__).parents[1],
        )
    return dict(json.loads(figures))


def _inside(scratch: Path, people: int, kills: int) -> dict[str, Any]:
    (disk := scratch / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_DISK}", "tmpfs", disk], check=True)
    textocr = Installation(disk / "home")
    seconds = kills * 2 * _CALM_SECONDS + _FULL_SECONDS
    _import(textocr, scratch, people * seconds // (5 * _THINK_SECONDS))
    os.environ.clear()
    os.environ.update(textocr.environment)  # this process reads the same database

    from workbench.startup import django_setup

    with (scratch / "log").open("w+") as log, textocr.up(stderr=log) as server:
        django_setup()
        from django.db import connection

        from benchmarks.faults_checks import violations
        from ml.runs.models import Run

        auditors = max(people // 5, 1)
        steps = {f"annotator-{n}": Person.annotate for n in range(people - auditors)}
        steps |= {f"auditor-{n}": Person.audit for n in range(auditors)}
        steps |= {"admin-exporting": Person.export, "admin-training": Person.train}
        ledger, done = Ledger(), threading.Event()
        cast = [_person(name, server.url, ledger) for name in steps]
        connection.close()
        threads = [
            threading.Thread(target=p.work, args=(steps[p.name], done), daemon=True) for p in cast
        ]
        for thread in threads:
            thread.start()
        started = time.monotonic()
        killed = _wreak(
            psutil.Process(server.process.pid), disk, kills, partial(_await_work, ledger, people)
        )
        done.set()
        wait_until(lambda: not any(thread.is_alive() for thread in threads), 600)
        wait_until(_all_finished, 600)
        for run_id in Run.objects.values_list("pk", flat=True):
            cast[-1].note_result(run_id)
        found = violations(ledger)
        assert "503 disk_full" in ledger.setbacks, "nobody met the full disk"
        figures = {
            "people": people,
            "killed": killed,
            "seconds": round(time.monotonic() - started),
            "batches acknowledged": sum(map(len, ledger.saved.values())),
            "jobs": len(ledger.holds),
            "verdicts": len(ledger.verdicts),
            "zips checked": len(ledger.offered),
            "runs": Counter(Run.objects.values_list("state", flat=True)),
            "requests repeated": Counter(ledger.setbacks),
            "longest wait, s": round(max(ledger.waits), 1),
            "violations": {name: len(cases) for name, cases in found.items()},
        }
        connection.close()
    if any(found.values()):
        cases = (case for cases in found.values() for case in cases[:20])
        print((scratch / "log").read_text(), *cases, sep="\n", file=sys.stderr)
    return figures


def _import(textocr: Installation, scratch: Path, drafts: int) -> None:
    """Version 1, for runs to train on, and then enough blank photos for everybody."""
    for name, seeds in (("accepted", range(10)), ("draft", range(10, 10 + drafts))):
        (folder := scratch / name).mkdir()
        for seed in seeds:
            blotches = Image.frombytes("RGB", (8, 6), random.Random(seed).randbytes(144))
            blotches.resize((160, 120), Image.Resampling.BICUBIC).save(folder / f"img_{seed}.jpg")
            if name == "accepted":
                (folder / f"gt_img_{seed}.txt").write_text("10,10,90,10,90,40,10,40,Open\n")
        textocr.json("import", "signs", folder, "--as", name)
        if name == "accepted":
            textocr.json("export", "signs", "--out", scratch / "out")


def _person(name: str, url: str, ledger: Ledger) -> Person:
    from django.test import Client

    from core.models import Member, Project, User

    project, user = Project.objects.get(), User.objects.create_user(name)
    Member.objects.create(project=project, user=user, role=name.partition("-")[0])
    (browser := Client()).force_login(user)
    cookies = [f"{key}={cookie.value}" for key, cookie in browser.cookies.items()]
    headers = {
        "Cookie": "; ".join([*cookies, f"csrftoken={_TOKEN}"]),
        "X-CSRFToken": _TOKEN,
        "Content-Type": "application/json",
    }

    def send(method: str, path: str, body: object) -> tuple[int, bytes]:
        connection = HTTPConnection(url.removeprefix("http://"), timeout=30)  # as in the editor
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, HTTPException):
            return 0, b""
        finally:
            connection.close()

    return Person(name, send, project.pk, ledger, _THINK_SECONDS)


def _await_work(ledger: Ledger, people: int) -> None:
    """A kill proves little unless the workbench is back at work."""
    enough = len(ledger.waits) + people
    wait_until(lambda: len(ledger.waits) >= enough, 120)


def _wreak(
    up: psutil.Process, disk: Path, kills: int, await_work: Callable[[], None]
) -> dict[str, int]:
    """Each of the three in turn. The disk fills halfway, and the database is killed meanwhile."""
    chance, killed = random.Random(0), Counter[str]()
    queues = cycle(["default", "gpu", "default", "gpu", "assist"])
    for turn, kind in zip(range(kills), cycle(["database", "web server", "worker"]), strict=False):
        await_work()
        time.sleep(_CALM_SECONDS * chance.uniform(0.5, 1.5))
        sign = {"database": "postgres -D", "web server": "gunicorn"}.get(kind)
        kill = partial(_kill, up, sign or f"worker {next(queues)}", whole=killed[kind] % 2 == 0)
        if turn == kills // 6 * 3:
            _fill(disk / "filler", partial(wait_until, kill))
        else:
            wait_until(kill)
        killed[kind] += 1
    return killed


def _kill(up: psutil.Process, sign: str, *, whole: bool) -> bool:
    """The child of `up` with this in its command line, and if `whole` its own children too."""
    for child in up.children():
        with suppress(psutil.NoSuchProcess):
            if sign in " ".join(child.cmdline()):
                for process in [child, *(child.children(recursive=True) if whole else ())]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                return True
    return False


def _fill(path: Path, halfway: Callable[[], None]) -> None:
    """Takes the last byte, and then for a while any that is freed."""
    with io.FileIO(path, "w") as filler:

        def take_all() -> None:
            with suppress(OSError):
                while True:
                    filler.write(bytes(1 << 20))

        for then in (halfway, path.unlink):
            take_all()
            deadline = time.monotonic() + _FULL_SECONDS / 2
            while time.monotonic() < deadline:
                time.sleep(0.02)
                take_all()
            then()


def _all_finished() -> bool:
    from django.db import Error, connection

    from annotator.models import Download, Export
    from ml.runs.models import Run

    try:
        return not any(k.objects.filter(state__in=k.PENDING) for k in (Export, Download, Run))
    except Error:
        connection.close()
        return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults")
    parser.add_argument("--people", type=int, default=_PEOPLE)
    parser.add_argument("--kills", type=int, default=_KILLS)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    size = given.people, given.kills
    print(json.dumps(_inside(given.inside, *size) if given.inside else run(*size), indent=2))
