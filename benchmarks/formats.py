"""Every importer and exporter, on Total-Text's 252 training photos and at TextOCR's full size.

The full size has no photos, so the formats of word crops are timed on the small set alone.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import orjson

from benchmarks import full_size
from benchmarks.installation import Installation
from benchmarks.samples import SAMPLES
from textocr import geometry
from textocr.formats import regions, writing
from textocr.formats.record import Record
from textocr.word import Word

type _Files = Iterable[tuple[str, Any]]


def _lines(records: list[Record], line: Callable[[Word], str]) -> _Files:
    return ((f"gt_{r.key}.txt", "\n".join(map(line, r.words or []))) for r in records)


def _numbers(values: Iterable[float]) -> str:
    return ",".join(str(round(value)) for value in values)


def _coco_text(records: list[Record]) -> _Files:
    words = ((r.key, word) for r in records for word in r.words or [])
    entries = (
        {"image_id": key, "bbox": [0] * 4, "mask": word.points, "utf8_string": word.text}
        for key, word in words
    )
    images = {r.key: {"file_name": r.name} for r in records}
    yield (
        "labels.json",
        {"cats": {}, "imgs": images, "anns": {str(n): e for n, e in enumerate(entries)}},
    )


def _hiertext(records: list[Record]) -> _Files:
    def image(record: Record) -> dict[str, Any]:
        words = [{"vertices": regions.pairs(w.points), "text": w.text} for w in record.words or []]
        return {"image_id": record.key, "paragraphs": [{"lines": [{"words": words}]}]}

    yield "labels.json", {"annotations": list(map(image, records))}


def _labelme(records: list[Record]) -> _Files:
    for record in records:
        shapes = [{"points": regions.pairs(w.points), "label": w.text} for w in record.words or []]
        yield f"{record.key}.json", {"imagePath": record.name, "shapes": shapes}


def _st_vqa(records: list[Record]) -> _Files:
    asked = ((record.name, question) for record in records for question in record.questions)
    data = [{"file_path": name, "question": q.text, "answers": q.answers} for name, q in asked]
    yield "questions.json", {"data": data}


# Those that the workbench reads but does not write.
_ONLY_READ: dict[str, Callable[[list[Record]], _Files]] = {
    "icdar2013": lambda records: _lines(
        records, lambda word: f'{_numbers(geometry.bounds(word.points))},"{word.text or "###"}"'
    ),
    "ctw1500": lambda records: _lines(
        records, lambda word: f"{_numbers(word.points)},####{word.text or '###'}"
    ),
    "coco-text": _coco_text,
    "hiertext": _hiertext,
    "labelme": _labelme,
    "st-vqa": _st_vqa,
}


def _timed(records: list[Record], photos: list[Path]) -> dict[str, Any]:
    """Each import goes into an empty data folder, so that every photo is new to it."""
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        source, target, out = (
            Installation(scratch / "a"),
            Installation(scratch / "b"),
            scratch / "o",
        )
        labels = full_size.labels_write(records, scratch / "labels")
        source.json("import", "p", labels, *photos, "--as", "accepted")
        source.json("export", "p", "--out", scratch / "first", "--format", "textvqa")

        def read_back(name: str) -> None:
            target.run("stats", "none")  # makes its database, which is no part of an import
            result, seconds, memory = target.measured("import", "p", out)
            counts = {key: result[key] for key in ("words", "questions", "captions") if result[key]}
            assert counts, result
            figures.setdefault(name, {}).update(counts, import_s=seconds, import_mb=memory)
            print(name, figures[name], file=sys.stderr)
            for used in (out, target.home):
                shutil.rmtree(used)

        for name in writing.WRITABLE:
            if photos or writing.needs_photos(name):
                options = "--version", 1, "--format", name, "--out", out
                _, seconds, memory = source.measured("export", "p", *options)
                figures[name] = {"export_s": seconds, "export_mb": memory}
                read_back(name)
        for name, files in _ONLY_READ.items():
            out.mkdir()
            for file, content in files(records):
                text = isinstance(content, str)
                (out / file).write_bytes(content.encode() if text else orjson.dumps(content))
            read_back(name)
    return figures


def run() -> dict[str, Any]:
    return {
        "small": _timed(full_size.small(), [SAMPLES / "total-text/train_images"]),
        "full": _timed(list(full_size.records(range(full_size.COPIES))), []),
    }
