"""A dataset of TextOCR's size, made from copies of its validation labels."""

import hashlib
import os
import string
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

from PIL import Image

from benchmarks.samples import SAMPLES, TEXTOCR_VAL, total_text
from textocr.formats import embedded, reading, sources, writing
from textocr.formats.record import Findings, Question, Record

# Nine are 28,116 images and 1,349,865 words. TextOCR has 28,134 and 1,320,064.
COPIES = int(os.environ.get("TEXTOCR_BENCH_COPIES", 9))
SIZE = 1024, 1024  # TextOCR's photos fit within this


@cache
def _validation() -> list[Record]:
    with ExitStack() as stack:
        files = embedded.unpack(sources.on_disk([TEXTOCR_VAL]), stack, Findings())
        return reading.read_labels(files, Findings())


def records(copies: Iterable[int]) -> Iterator[Record]:
    """Each copy has the alphabet turned by one more letter, so that its spellings are new."""
    for copy in copies:
        cases = string.ascii_lowercase, string.ascii_uppercase
        turned = str.maketrans("".join(cases), "".join(c[copy:] + c[:copy] for c in cases))
        for number, record in enumerate(_validation()):
            key = hashlib.sha256(f"{copy} {record.name}".encode()).hexdigest()[:16]
            words = [replace(word, text=word.text.translate(turned)) for word in record.words or []]
            split = {0: "test", 1: "val"}.get(number % 10, "train")
            yield _with_texts(Record(f"{key}.jpg", words, size=SIZE, key=key, split=split))


def small() -> list[Record]:
    """Total-Text's training labels, in the same form."""
    return [
        _with_texts(Record(s.key, list(s.words), size=s.size, key=Path(s.key).stem, split="train"))
        for s in total_text("train")
    ]


def _with_texts(record: Record) -> Record:
    """A question and a caption about its first word."""
    text = next((word.text for word in record.words or [] if word.legible), "nothing")
    asked = Question("what does the first sign say?", (text.lower(),) * 10)
    return replace(record, questions=[asked], captions=[f"A sign that says {text}."])


def labels_write(made: Iterable[Record], folder: Path) -> Path:
    """TextOCR, TextVQA and TextCaps files."""
    listed = list(made)
    writing.write(
        "textocr",
        folder,
        lambda split: (record for record in listed if record.split == split),
        name="bench",
        open_picture=lambda _: None,
        findings=Findings(),
    )
    return folder


def stand_in(path: Path) -> Path:
    """TextOCR's photos are not among the samples, so one real photo stands in for them all."""
    Image.open(SAMPLES / "total-text/train_images/img1004.jpg").resize(SIZE).save(path)
    return path
