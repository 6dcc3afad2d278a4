"""TextOCR v0.1: one JSON document per split."""

import shutil
import tempfile
from collections.abc import Iterable
from typing import IO, Any

import orjson

from textocr import geometry
from textocr.errors import InputError
from textocr.formats import documents, regions
from textocr.formats.output import photo_path
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source
from textocr.word import Legibility, Word, make_word


class _Annotation(documents.Entry):
    points: list[float]
    utf8_string: str = ""
    legibility: Legibility | None = None
    vertical: bool = False


def file_name(split: str) -> str:
    return f"TextOCR_0.1_{split}.json"


def recognises(document: Any) -> bool:
    # COCO-Text has the same outline, and `cats`.
    return isinstance(document, dict) and "imgs" in document and "cats" not in document


def read(source: Source, document: dict[str, Any], findings: Findings) -> list[Record]:
    images, annotations = document.get("imgs"), document.get("anns", {})
    if not isinstance(images, dict) or not isinstance(annotations, dict):
        raise InputError("`imgs` and `anns` must be objects, keyed by id")
    records = documents.images(source, images, findings)
    # Withheld labels do not mean that an image has no words.
    if "anns" in document:
        entries = documents.annotations(source, annotations)
        regions.attach(source.path, records, entries, _word, findings)
    return list(records.values())


def _word(value: Any) -> Word:
    annotation = documents.check(_Annotation, value)
    text = annotation.utf8_string
    # A text typed over an exported "." outranks the mark that came with it.
    marked = annotation.legibility or Legibility.ILLEGIBLE
    unread = text == "." or (not text and annotation.legibility)
    legibility = marked if unread else Legibility.LEGIBLE
    return make_word(annotation.points, text, legibility, annotation.vertical)


def write(records: Iterable[Record], out: IO[bytes], info: dict[str, Any]) -> None:
    """Stream one document. Memory does not grow with the number of records.

    Records that say nothing about words are left out, unless all are such: then the document
    lists their images and has no `anns`, like TextOCR's own test file.
    """
    out.write(b'{"info":' + orjson.dumps(info, option=orjson.OPT_SORT_KEYS) + b',"imgs":{')
    with (
        tempfile.TemporaryFile() as annotations,
        tempfile.TemporaryFile() as index,
        tempfile.TemporaryFile() as withheld,
    ):
        for record in records:
            image = _members({record.key: _image_entry(record)})
            if record.words is None:
                withheld.write((b"," if withheld.tell() else b"") + image)
                continue
            comma = b"," if index.tell() else b""
            ids = {f"{record.key}_{n}": w for n, w in enumerate(record.words, start=1)}
            out.write(comma + image)
            index.write(comma + _members({record.key: list(ids)}))
            if ids:
                entries = {key: _word_entry(key, record.key, word) for key, word in ids.items()}
                annotations.write((b"," if annotations.tell() else b"") + _members(entries))
        parts = [(b'},"anns":{', annotations), (b'},"imgToAnns":{', index)]
        for opening, part in [(b"", withheld)] if withheld.tell() and not index.tell() else parts:
            out.write(opening)
            part.seek(0)
            shutil.copyfileobj(part, out)
    out.write(b"}}\n")


def _members(mapping: dict[str, Any]) -> bytes:
    return orjson.dumps(mapping)[1:-1]


def _image_entry(record: Record) -> dict[str, Any]:
    width, height = record.size or (0, 0)
    return {
        "id": record.key,
        "width": width,
        "height": height,
        "set": record.split,
        "file_name": photo_path(record.split, record.key),
        "original_name": record.name,
    }


def _word_entry(key: str, image_key: str, word: Word) -> dict[str, Any]:
    left, top, right, bottom = geometry.bounds(word.points)
    width, height = round(right - left, 2), round(bottom - top, 2)
    return {
        "id": key,
        "image_id": image_key,
        "bbox": (left, top, width, height),
        "utf8_string": word.text if word.legible else ".",
        # The format wants four points, so a triangle repeats its last.
        "points": word.points if len(word.points) > 6 else (*word.points, *word.points[-2:]),
        "area": round(width * height, 2),
        "legibility": word.legibility,
        **({"vertical": True} if word.vertical else {}),
    }
