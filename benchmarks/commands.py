"""Every command, on Total-Text's 252 training photos and at TextOCR's full size.

Each is timed once, with the start of the database. `silent` is the time to its first output.
"""

import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import orjson

from benchmarks import full_size
from benchmarks.installation import Installation
from benchmarks.samples import SAMPLES

_TOTAL_TEXT = SAMPLES / "total-text"
_RUN = Path(__file__).parents[1] / "run"


def _await_output(process: subprocess.Popen[str]) -> None:
    assert process.stdout
    select.select([process.stdout], [], [])


def _timed(textocr: Installation, *arguments: object) -> dict[str, float]:
    started = time.perf_counter()
    with textocr.start(*arguments, stderr=subprocess.STDOUT) as process:
        _await_output(process)
        silent = time.perf_counter() - started
        said = process.communicate()[0]
    assert process.returncode == 0, said[-500:]
    figures = {"seconds": round(time.perf_counter() - started, 2), "silent": round(silent, 2)}
    print(*arguments, figures, file=sys.stderr)
    return figures


def _predictions(truth: Path, field: str, key: str, path: Path) -> Path:
    """Right for every other entry."""
    entries = {entry[key]: entry for entry in orjson.loads(truth.read_bytes())["data"]}
    said = (
        {key: one, field: "a sign" if n % 2 else entry.get("caption_str") or entry["answers"][0]}
        for n, (one, entry) in enumerate(entries.items())
    )
    path.write_bytes(orjson.dumps(list(said)))
    return path


def _on_a_project(scratch: Path, given: list[Path], *, has_photos: bool) -> dict[str, Any]:
    textocr, out = Installation(scratch / "home"), scratch / "out"
    words, questions, captions = (
        out / f"{name}_train.json" for name in ("TextOCR_0.1", "TextVQA_0.5.1", "TextCaps_0.1")
    )
    figures = {
        "import": _timed(textocr, "import", "p", *given, "--as", "accepted"),
        "export": _timed(textocr, "export", "p", "--out", out),
    }
    answered = _predictions(questions, "answer", "question_id", scratch / "answers.json")
    captioned = _predictions(captions, "caption", "image_id", scratch / "captions.json")
    others: dict[str, list[object]] = {
        "convert": [*given, "--to", "coco", "--out", scratch / "coco"],
        "stats": ["p"],
        "bounds": ["p"],
        "score spotting": [words, words],
        "score vqa": [questions, answered],
        "score anls": [questions, answered],
        "score captions": [captions, captioned],
        "user": ["annotator"],
        "backup": [scratch / "backup"],
    }
    if has_photos:
        others |= {
            "train": ["p", "--model", "spotter", "--preset", "smoke"],
            "read": [_TOTAL_TEXT / "test_images"],
            "suspects": ["p"],
        }
    for name, arguments in others.items():
        figures[name] = _timed(textocr, *name.split(), *arguments)
    figures["restore"] = _timed(Installation(scratch / "restored"), "restore", scratch / "backup")
    with Installation(textocr.home, command=_RUN).start("up", "--port", 0) as process:
        started = time.perf_counter()
        _await_output(process)
        figures["./run, until it serves"] = {"seconds": round(time.perf_counter() - started, 2)}
        process.send_signal(signal.SIGINT)
    shutil.rmtree(scratch)
    return figures


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        textocr = Installation(scratch / "home")
        small = full_size.labels_write(full_size.small(), scratch / "small/labels")
        full = full_size.labels_write(
            full_size.records(range(full_size.COPIES)), scratch / "full/l"
        )
        return {
            "--help": _timed(textocr, "--help"),
            "demo": _timed(textocr, "demo"),
            "small": _on_a_project(
                small.parent, [small, _TOTAL_TEXT / "train_images"], has_photos=True
            ),
            "full": _on_a_project(full.parent, [full], has_photos=False),
        }
