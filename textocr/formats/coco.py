"""COCO instances, with the text where MMOCR and CVAT put it."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from textocr import geometry
from textocr.errors import InputError
from textocr.formats import documents, regions
from textocr.formats.output import Output, photo_path
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source
from textocr.word import Legibility, Word

_TEXT_KEYS = ("text", "transcription", "utf8_string")


class _Licence(documents.Entry):
    id: str = ""
    name: documents.Text = ""
    url: documents.Text = ""


class _Document(documents.Entry):
    images: list[Any]
    annotations: list[Any] | None = None
    licenses: list[Any] = []


class _Image(documents.Entry):
    id: str
    file_name: documents.Name
    width: documents.Side = 0
    height: documents.Side = 0
    license: str = ""


class _Annotation(documents.Entry):
    bbox: list[float] = []
    segmentation: list[list[float]] | dict[str, Any] = []
    text: str = Field(
        "",
        validation_alias=AliasChoices(
            *_TEXT_KEYS, *(AliasPath("attributes", key) for key in _TEXT_KEYS)
        ),
    )
    rotation: documents.Degrees = Field(0, validation_alias=AliasPath("attributes", "rotation"))
    iscrowd: bool = False
    legibility: Legibility | None = None
    vertical: bool = False
    score: float | None = None


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and documents.lists(document.get("images"), "file_name")


def read(source: Source, document: Any, findings: Findings) -> list[Record]:
    parts = documents.check(_Document, document)
    licences = {
        licence.id: licence.name or licence.url
        for licence in documents.checked(source, "licence", _Licence, parts.licenses, findings)
    }
    records: dict[str, Record] = {}
    for image in documents.checked(source, "image", _Image, parts.images, findings):
        if image.id in records:
            raise InputError(f"two images have the id {image.id}, so their words are mixed")
        records[image.id] = Record(
            image.file_name,
            size=documents.size(image.width, image.height),
            licence=licences.get(image.license, ""),
            file=source.path,
        )
    if parts.annotations is not None:
        entries = regions.numbered("annotation", parts.annotations)
        regions.attach(source.path, records, entries, _word, findings)
    return list(records.values())


def _word(value: Any) -> Word:
    entry = documents.check(_Annotation, value)
    if entry.score is not None:
        raise InputError(regions.PREDICTED)
    if isinstance(entry.segmentation, dict):
        raise regions.not_an_outline("mask")
    if entry.segmentation:
        points = entry.segmentation[0]
    elif len(entry.bbox) == 4:
        x, y, width, height = entry.bbox
        box = regions.box(x, y, x + width, y + height)
        points = regions.turned(box, entry.rotation, (x + width / 2, y + height / 2))
    else:
        raise InputError("expected a polygon, or a bbox of four numbers")
    unread = (entry.legibility or Legibility.ILLEGIBLE) if entry.iscrowd else Legibility.LEGIBLE
    illegible = entry.text == regions.ILLEGIBLE and not entry.legibility
    return regions.word(points, entry.text, unread, illegible=illegible, vertical=entry.vertical)


def write(out: Output) -> None:
    for split, records in out.splits():
        licences: dict[str, int] = {}
        document = {
            "info": {"description": out.name},
            "categories": [{"id": 1, "name": "text"}],
            "images": _images(records, licences),
            "annotations": _annotations(out.labelled(split)),
            "licenses": _licences(licences),
        }
        documents.write(out.path(f"coco_{split}.json"), document)


def _images(records: Iterable[Record], licences: dict[str, int]) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(records, start=1):
        width, height = record.size or (0, 0)
        name = photo_path(record.split, record.key)
        image = {"id": number, "file_name": name, "width": width, "height": height}
        if record.licence:
            image["license"] = licences.setdefault(record.licence, len(licences) + 1)
        yield image


def _licences(licences: dict[str, int]) -> Iterator[dict[str, Any]]:
    """Lazy, because writing the images is what fills `licences`."""
    yield from ({"id": number, "name": name} for name, number in licences.items())


def _annotations(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    owned = (
        (image, word, shape)
        for image, words in enumerate((record.words or [] for record in records), start=1)
        for word, shape in zip(words, geometry.shapes([w.points for w in words]), strict=True)
    )
    for number, (image, word, shape) in enumerate(owned, start=1):
        left, top, right, bottom = geometry.bounds(word.points)
        yield {
            "id": number,
            "image_id": image,
            "category_id": 1,
            "bbox": (left, top, round(right - left, 2), round(bottom - top, 2)),
            "area": round(shape.area, 2),
            "segmentation": [word.points],
            "iscrowd": int(not word.legible),
            "text": word.text,
            "legibility": word.legibility,
            **({"vertical": True} if word.vertical else {}),
        }
