"""The real photos that the pre-labeller is tuned on, and the others that it is scored on."""

import io
import time
from functools import partial
from typing import Literal

from PIL import Image

from benchmarks.samples import SAMPLES, total_text
from ml.data import Scene
from ml.prelabel.engine import Engine
from ml.prelabel.found import Found
from textocr import photos
from textocr.formats import reading, sources
from textocr.formats.record import Findings

type Part = Literal["tuning", "held_out"]

_detected: dict[str, tuple[list[Found], float]] = {}


def data_sets(part: Part) -> dict[str, list[Scene]]:
    """Tuning has Total-Text's training photos, and ICDAR 2015's whose number divides by three."""
    tuning = part == "tuning"
    folder, icdar = SAMPLES / "icdar2015", []
    for record in reading.read_labels(sources.on_disk([folder / "test_gts"]), Findings()):
        if (int(record.name.rpartition("_")[2]) % 3 == 0) == tuning:
            opener = partial(io.FileIO, folder / "test_images" / f"{record.name}.jpg")
            icdar.append(Scene(record.name, (1280, 720), opener, record.words or []))
    return {"total_text": total_text("train" if tuning else "test"), "icdar2015": icdar}


def picture_of(scene: Scene) -> Image.Image:
    with scene.open_picture() as file:
        return Image.open(io.BytesIO(photos.prepare(file.read()).jpeg)).convert("RGB")


def detections(engine: Engine, scene: Scene) -> tuple[list[Found], float]:
    """With the CPU seconds that loading and detecting took. Benchmarks run together share them."""
    if scene.key not in _detected:
        started = time.process_time()
        _detected[scene.key] = engine.detect(picture_of(scene)), time.process_time() - started
    return _detected[scene.key]
