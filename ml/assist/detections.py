"""What readers found on photos, kept so that each photo is read once."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from PIL import Image

from annotator.models import Photo
from annotator.pictures import picture_of
from core import compiled
from ml.assist.models import Detection
from ml.prelabel.found import Found
from ml.prelabel.settings import models_name
from ml.requirements import training_check
from textocr.word import make_word

if TYPE_CHECKING:
    from ml.prelabel.engine import Engine

_loading = threading.Lock()


def engine() -> "Engine":
    with _loading:
        return _engine()


@cache
def _engine() -> "Engine":
    from ml.prelabel.engine import Engine  # slow to import, and most requests never need it

    return Engine.configured()


def reader_name(run_id: int | None = None) -> str:
    return f"run {run_id}" if run_id else models_name()


@lru_cache(1)
def reader(run_id: int | None) -> Callable[[Image.Image], list[Found]]:
    if run_id is None:
        return engine().detect
    training_check()
    return import_module("ml.runs.reading").run_reader(run_id)  # only a worker may load torch


@compiled.first
def _found(photo_id: int, name: str) -> QuerySet[Detection, Any]:
    return Detection.objects.filter(photo=photo_id, reader=name).values_list("found", flat=True)


def detections_stored(photo_id: int, run_id: int | None = None) -> list[Found] | None:
    stored = _found(photo_id, reader_name(run_id))
    return None if stored is None else [Found(make_word(**word), score) for word, score in stored]


def detections_store(photo_id: int, run_id: int | None, found: Sequence[Found]) -> None:
    rows = [[one.word.fields(), one.score] for one in found]
    detection = Detection(photo_id=photo_id, reader=reader_name(run_id), found=rows)
    Detection.objects.bulk_create([detection], ignore_conflicts=True)


def detections_of(photo: Photo, run_id: int | None = None) -> list[Found]:
    if (found := detections_stored(photo.pk, run_id)) is None:
        detections_store(photo.pk, run_id, found := reader(run_id)(picture_of(photo)))
    return found
