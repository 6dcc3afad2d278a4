"""Simulated people for the fault benchmark. They repeat requests as the editor does, and write
down whatever the server acknowledges or offers."""

import hashlib
import io
import json
import random
import threading
import time
import uuid
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from textocr.formats.sources import CHECKSUMS

# Takes a method, a path and a body. Gives the status, which is 0 for no answer, and the content.
type Send = Callable[[str, str, object], tuple[int, bytes]]

_PENDING = ("queued", "running")
_GIVE_UP_SECONDS = 180


class Saved(NamedTuple):
    revision: int
    texts: dict[str, str | None]  # by word id; None deletes


class Hold(NamedTuple):
    """From being told that it is theirs until first asking to hand it in."""

    who: str
    start: float
    end: float


@dataclass
class Ledger:
    saved: dict[int, list[Saved]] = field(default_factory=lambda: defaultdict(list))
    holds: dict[int, list[Hold]] = field(default_factory=lambda: defaultdict(list))
    verdicts: dict[int, str] = field(default_factory=dict)
    offered: list[tuple[int, dict[str, int] | None]] = field(default_factory=list)  # version, zip
    results: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # of each run
    waits: list[float] = field(default_factory=list)  # seconds until each request was answered
    setbacks: list[str] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)  # answers that nobody should get


class _Refused(Exception):
    pass


class Person:
    def __init__(self, name: str, send: Send, project: int, ledger: Ledger, think: float) -> None:
        self.name, self._send, self._ledger, self._think = name, send, ledger, think
        self._project, self._chance = f"/api/projects/{project}", random.Random(name)
        self._texts = (f"w{number}" for number in count())

    def work(self, step: Callable[["Person"], None], done: threading.Event) -> None:
        while not done.is_set():
            self._pause()
            try:
                step(self)
            except Exception as error:
                self._ledger.surprises.append(f"{self.name}: {error!r}")

    def annotate(self) -> None:
        if job := self._ask("POST", f"{self._project}/next-job/", {}, or_else="held_by_ all_done"):
            start, path = time.monotonic(), f"/api/jobs/{job['id']}"
            self._ask("GET", job["image"]["photo"])
            for _ in range(self._chance.randint(2, 5)):
                self._edit(path, job)
            self._ledger.holds[job["id"]].append(Hold(self.name, start, time.monotonic()))
            # Before a lost answer is repeated, an auditor may have changed the job.
            moved_on = "read_only stale_revision"
            self._ask("POST", f"{path}/submit/", {"revision": job["revision"]}, if_lost=moved_on)

    def audit(self) -> None:
        idle = "held_by_ all_done"
        if review := self._ask("POST", f"{self._project}/next-review/", {}, or_else=idle):
            start, path, job = time.monotonic(), f"/api/reviews/{review['id']}", review["job"]
            self._edit(path, job)
            verdict = self._chance.choice(["accepted"] * 4 + ["returned"])
            if verdict == "returned":
                self._ask("PUT", f"{path}/issues/{uuid.uuid4()}/", {"kind": "other", "text": "No"})
            self._ledger.holds[job["id"]].append(Hold(self.name, start, time.monotonic()))
            decision = {"verdict": verdict, "revision": job["revision"]}
            self._ask("POST", f"{path}/decision/", decision)
            self._ledger.verdicts[review["id"]] = verdict

    def export(self) -> None:
        """Asks for the zip from the start, so that one that is offered too early is seen."""
        number = self._ask("POST", f"{self._project}/exports/", {})["number"]
        path = f"{self._project}/exports/{number}/"
        while not (download := self._ask("POST", f"{path}downloads/", {}, or_else="not_ready")):
            if (export := self._ask("GET", path))["state"] == "failed":
                raise _Refused(f"version {number} failed: {export['error']}")
            self._pause()
        while not download["file"]:
            if download["state"] not in _PENDING:
                raise _Refused(f"the zip of version {number} failed: {download['error']}")
            self._pause()
            download = self._ask("GET", f"/api/downloads/{download['id']}/")
        content = self._ask("GET", download["file"])
        self._ledger.offered.append((number, zip_counts(content, download["sha256"])))
        self._pause(5)

    def train(self) -> None:
        wanted = {"models": [self._chance.choice(["spotter", "crnn"])], "preset": "smoke"}
        (run,) = self._ask("POST", f"{self._project}/exports/1/runs/", wanted)["runs"]
        while self._ask("GET", f"/api/runs/{run['id']}/")["state"] in _PENDING:
            self._pause()
        for run_id in {run["id"], *self._ledger.results}:
            self.note_result(run_id)

    def note_result(self, run_id: int) -> None:
        run = self._ask("GET", path := f"/api/runs/{run_id}/")
        weights = self._ask("GET", f"{path}weights/") if run["state"] == "succeeded" else b""
        result = run["state"], run["error"], run["metrics"], hashlib.sha256(weights).hexdigest()
        self._ledger.results[run_id].add(json.dumps(result))

    def _edit(self, path: str, job: dict[str, Any]) -> None:
        """Draws a word, and perhaps changes or deletes one."""
        self._pause()
        texts: dict[str, str | None] = {str(uuid.uuid4()): next(self._texts)}
        if job["words"] and self._chance.random() < 0.5:
            texts[job["words"].pop()["id"]] = self._chance.choice([None, next(self._texts)])
        edits = [{"id": key, "word": text and self._word(text)} for key, text in texts.items()]
        batch = {"id": str(uuid.uuid4()), "base_revision": job["revision"], "edits": edits}
        job["revision"] = self._ask("POST", f"{path}/edits/", batch)["revision"]
        job["words"].append(edits[0])
        self._ledger.saved[job["id"]].append(Saved(job["revision"], texts))

    def _word(self, text: str) -> dict[str, object]:
        x, y = self._chance.randrange(100), self._chance.randrange(100)
        return {"points": [x, y, x + 40, y, x + 40, y + 15, x, y + 15], "text": text}

    def _pause(self, times: float = 1) -> None:
        time.sleep(self._think * times * self._chance.uniform(0.5, 1.5))

    def _ask(
        self, method: str, path: str, body: object = None, *, or_else: str = "", if_lost: str = ""
    ) -> Any:
        """None for a refusal whose code begins as in `or_else` or, on a repeat, in `if_lost`."""
        started, expected = time.monotonic(), or_else.split()
        while time.monotonic() - started < _GIVE_UP_SECONDS:
            status, content = self._send(method, path, body)
            answer: Any = json.loads(content) if content.startswith(b'{"') else content
            code = answer.get("code", "") if isinstance(answer, dict) else ""
            if status and status < 500:
                self._ledger.waits.append(time.monotonic() - started)
                if status < 300:
                    return answer
                if code.startswith(tuple(expected)):
                    return None
                raise _Refused(f"{method} {path}: {status} {content[:200]!r}")
            self._ledger.setbacks.append(f"{status} {code}" if status else "no answer")
            if status and not code:
                self._ledger.surprises.append(f"{method} {path}: {status} with no cause given")
            expected += if_lost.split()
            self._pause()
        raise _Refused(f"{method} {path}: no answer in {_GIVE_UP_SECONDS} s")


def zip_counts(content: bytes, sha256: str) -> dict[str, int] | None:
    """The images and words that an export's zip holds. None unless it is whole."""
    counts = Counter(images=0, words=0)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            lines = archive.read(CHECKSUMS).decode().splitlines()
            sums = {name: digest for digest, name in (line.split("  ", 1) for line in lines)}
            for name in sums:
                if hashlib.sha256(data := archive.read(name)).hexdigest() != sums[name]:
                    return None
                if name.startswith("TextOCR_"):
                    labels = json.loads(data)
                    photos = {image["file_name"] for image in labels["imgs"].values()}
                    counts.update(images=len(photos & sums.keys()), words=len(labels["anns"]))
    except (zipfile.BadZipFile, KeyError):
        return None
    return dict(counts) if hashlib.sha256(content).hexdigest() == sha256 else None
