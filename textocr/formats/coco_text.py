"""COCO-Text v2, and the results lists that its evaluation takes."""

from dataclasses import replace
from typing import Any

from textocr.formats import documents, regions
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source
from textocr.word import Legibility, Word


class _Document(documents.Entry):
    imgs: dict[str, Any]
    anns: dict[str, Any] | None = None


class _Annotation(documents.Entry):
    bbox: tuple[float, float, float, float]
    mask: list[float] = []
    utf8_string: str = ""
    legibility: str = "legible"
    language: str = "english"


def recognises(document: Any) -> bool:
    if isinstance(document, dict):
        return "imgs" in document and "cats" in document
    return documents.lists(document, "image_id", "bbox", "utf8_string")


def read(source: Source, document: Any, findings: Findings) -> list[Record]:
    if isinstance(document, list):
        return _read_results(source, document, findings)
    parts = documents.check(_Document, document)
    records = documents.images(source, parts.imgs, findings)
    if parts.anns is not None:
        entries = documents.annotations(source, parts.anns)
        regions.attach(source.path, records, entries, _word, findings)
    return list(records.values())


def _read_results(source: Source, results: list[Any], findings: Findings) -> list[Record]:
    findings.warn(source.path, "a results list: its words may be a machine's, so check them")
    ids = (str(result.get("image_id")) for result in results if isinstance(result, dict))
    # Every COCO-Text photo is from COCO's 2014 training set.
    records = {
        key: Record(f"COCO_train2014_{key:0>12}.jpg", file=source.path)
        for key in ids
        if key.isdecimal()
    }
    regions.attach(source.path, records, regions.numbered("word", results), _word, findings)
    return list(records.values())


def _word(value: Any) -> Word:
    entry = documents.check(_Annotation, value)
    x, y, width, height = entry.bbox
    foreign = entry.language == "not english" and not entry.utf8_string
    word = regions.word(
        entry.mask or regions.box(x, y, x + width, y + height),
        entry.utf8_string,
        Legibility.NON_LATIN if foreign else Legibility.LEGIBLE,
        illegible=entry.legibility == "illegible",
    )
    # A mask starts anywhere, so the word is taken to be upright.
    corners = regions.pairs(word.points)
    start = 2 * corners.index(min(corners, key=sum))
    return replace(word, points=word.points[start:] + word.points[:start])
