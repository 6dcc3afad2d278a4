"""The four `small` recognisers, trained on Total-Text's training photos and generated crops.

The standard test sets are imported as projects of their own, as a user would.
"""

import tarfile
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.held_out import train, with_training_photos
from benchmarks.samples import SAMPLES

_SETS = ("iiit5k", "svt", "svtp", "cute80")


def run() -> dict[str, Any]:
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        textocr = with_training_photos(scratch)
        for name in _SETS:
            given, folder = SAMPLES / "word-crops" / f"{name}_test", Path(scratch, name)
            with tarfile.open(given.with_suffix(".tar")) as crops:
                crops.extractall(folder, filter="data")
            labels = given.with_suffix(".tsv")
            textocr.json("import", name, folder, labels, "--as", "accepted", "--split", "test")
            textocr.json("export", name, "--out", Path(scratch, f"{name}-export"))
        for model in ("crnn", "rosetta", "starnet", "attn"):
            trained = train(textocr, model, *(f"test_on={name}" for name in _SETS))
            scores = {name: test["accuracy"] for name, test in trained["metrics"]["tests"].items()}
            figures[model] = {**scores, "minutes": trained["minutes"], **trained["facts"]}
    return figures
