"""Scoring TextOCR's 149,985 validation words against as many predictions."""

import time
from contextlib import ExitStack
from typing import Any

import numpy as np

from benchmarks.samples import TEXTOCR_VAL
from textocr.formats import embedded, reading, sources
from textocr.formats.record import Findings
from textocr.metrics import spotting
from textocr.word import Word


def run() -> dict[str, Any]:
    """Each prediction is a label with its corners moved at random."""
    rng = np.random.default_rng(0)
    with ExitStack() as stack:
        files = embedded.unpack(sources.on_disk([TEXTOCR_VAL]), stack, Findings())
        truths = [record.words or [] for record in reading.read_labels(files, Findings())]
    predictions = [
        [Word(tuple(rng.normal(word.points, 2).tolist()), word.text) for word in words]
        for words in truths
    ]
    started, spent = time.perf_counter(), time.process_time()
    scores = spotting.score(spotting.match_all(truths, predictions))
    return {
        "polygons": sum(map(len, truths)),
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - spent,
        **scores,
    }
