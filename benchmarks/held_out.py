"""The `small` spotter from an empty data folder, scored on what `textocr read` prints.

Total-Text's training photos are all that is imported. `held_out_base` starts from a base.
"""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.installation import Installation
from benchmarks.samples import SAMPLES, total_text
from textocr.metrics import spotting
from textocr.word import Word

DATA = SAMPLES / "total-text"
# Given to every run, as in TEXTOCR_BENCH_OPTIONS="steps=2000" for a shorter one.
_OPTIONS = os.environ.get("TEXTOCR_BENCH_OPTIONS", "").split()


def with_training_photos(scratch: str) -> Installation:
    textocr = Installation(Path(scratch, "home"))
    textocr.json("import", "tt", DATA / "train_images", DATA / "train_gts", "--as", "accepted")
    textocr.json("export", "tt", "--out", Path(scratch, "export"))
    return textocr


def train(textocr: Installation, model: str, *options: str) -> dict[str, Any]:
    """The run, with the minutes that its command took."""
    started = time.monotonic()
    given = [part for option in (*options, *_OPTIONS) for part in ("--option", option)]
    (run,) = textocr.json("train", "tt", "--model", model, "--preset", "small", *given)["runs"]
    return {**run, "minutes": (time.monotonic() - started) / 60}


def run(*, from_base: bool = False) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        textocr, figures = with_training_photos(scratch), {}
        if from_base:
            figures["base_minutes"] = train(textocr, "spotter", "base=true")["minutes"]
        trained = train(textocr, "spotter", *["start=base"] * from_base)
        printed = textocr.json("read", DATA / "test_images", "--run", trained["id"])["images"]
    scenes = total_text("test")
    found = [[Word(tuple(w["points"]), w["text"]) for w in printed[scene.key]] for scene in scenes]
    scores = spotting.score(spotting.match_all([scene.words for scene in scenes], found))
    return {**figures, **scores, "minutes": trained["minutes"], **trained["facts"]}
