"""Answer an `Ask`. Only workers import this."""

from functools import lru_cache
from typing import Any

from django.conf import settings

from annotator.words import words_at
from core import background
from ml.data import Watcher
from ml.m4c.batches import Prompt
from ml.m4c.examination import described
from ml.m4c.reader import Reader
from ml.runs.answering.models import Ask
from ml.runs.answering.subjects import subject_of
from ml.runs.files import read
from textocr.formats.record import Record


def ask_perform(ask_id: int) -> None:
    background.perform(Ask, ask_id, _work)


@lru_cache(maxsize=2)
def _reader(weights_file: str, spotter_file: str) -> Reader:
    """Loading takes seconds, and one question is usually followed by another."""
    spotter = read(spotter_file) if spotter_file else None
    return Reader.parse(read(weights_file), spotter, settings.SIGHTS_CACHE)


def _work(ask: Ask, lease: background.Lease) -> dict[str, Any]:
    run, item = ask.run, ask.item
    lease.progress("Loading the model", 0, 0)
    reader = _reader(run.weights_file, run.spotter.weights_file if run.spotter else "")
    lease.progress("Looking at the image", 0, 0)
    words = list(words_at({item.job_id: item.revision})[item.job_id].values())
    size = (item.width, item.height) if item.width and item.height else None
    subject = subject_of(Record(item.name, words, size=size, key=item.key), item.photo)
    (sight,) = reader.eyes.see([subject], reader.setup.source, Watcher())
    (said,) = reader.say([Prompt(sight, ask.text)])
    return {"reply": described(said, sight)}
