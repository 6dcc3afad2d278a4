"""CVAT 1.1 XML, for images and for video."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, tostring

from pydantic import Field

from textocr.errors import InputError
from textocr.formats import documents, regions
from textocr.formats.output import Output, photo_path
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source
from textocr.splits import SPLIT_NAMES
from textocr.word import Legibility, Word

_TEXT_NAMES = ("text", "transcription", "transcript", "ocr", "word", "content", "value")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MAX_FRAMES = 100_000  # each becomes an image, though the file need not mention it


class _Image(documents.Entry):
    name: documents.Name
    width: documents.Side = 0
    height: documents.Side = 0
    subset: str = ""


class _Video(documents.Entry):
    start_frame: int = Field(0, ge=0)
    stop_frame: int = Field(ge=0, lt=_MAX_FRAMES)
    step: int = Field(1, ge=1)
    width: documents.Side = 0
    height: documents.Side = 0


class _Box(documents.Entry):
    xtl: float
    ytl: float
    xbr: float
    ybr: float
    rotation: documents.Degrees = 0


def recognises(root: Element) -> bool:
    return root.tag == "annotations"


def read(source: Source, root: Element, findings: Findings) -> list[Record]:
    declared = [a.findtext("name", "") for a in root.iterfind("meta//attribute[input_type='text']")]
    if declared and not any(name.lower() in _TEXT_NAMES for name in declared):
        reason = f"no text is read from the attribute {declared[0]}; rename it to text"
        findings.warn(source.path, reason)

    def record(image: _Image, shapes: list[Element]) -> Record:
        entries = regions.numbered(f"{image.name}, shape", shapes)
        return Record(
            image.name,
            regions.words(source.path, entries, _word, findings),
            size=documents.size(image.width, image.height),
            split=SPLIT_NAMES.get(image.subset.lower(), ""),
            frame="upright",
            file=source.path,
        )

    def still(element: Element) -> Record:
        shapes = [child for child in element if child.tag != "tag"]
        return record(documents.check(_Image, element.attrib), shapes)

    if root.find("track") is not None:
        return [record(*frame) for frame in _frames(source, root, findings)]
    images = regions.numbered("image", root.iterfind("image"))
    if not images:
        raise InputError("it has no image and no track")
    return regions.each(source.path, images, still, findings)


def _frames(
    source: Source, root: Element, findings: Findings
) -> list[tuple[_Image, list[Element]]]:
    """Named as CVAT names the frames that it saves."""
    about = {key: root.findtext(f"meta//{key}") for key in _Video.model_fields}
    about["step"] = root.findtext("meta//frame_filter", "").removeprefix("step=") or None
    video = documents.check(_Video, about)
    shapes = defaultdict(list)
    for track in root.iterfind("track"):
        shared = {name: track.attrib[name] for name in ("label", "source") if name in track.attrib}
        for shape in track:
            if shape.get("outside") != "1":
                shape.attrib = shared | shape.attrib
                shapes[shape.get("frame")].append(shape)
    frames = [
        (
            _Image(name=f"frame_{number:06}", width=video.width, height=video.height),
            shapes.pop(str(number), []),
        )
        for number in range(video.start_frame, video.stop_frame + 1, video.step)
    ]
    for number in shapes:
        findings.skip(source.path, f"frame {number}: the video has no such frame")
    return frames


def _word(shape: Element) -> Word:
    if shape.get("source") == "auto":
        raise InputError(regions.PREDICTED)
    if shape.tag == "polygon":
        points = regions.numbers(shape.get("points", ""))
    elif shape.tag == "box":
        box = documents.check(_Box, shape.attrib)
        centre = (box.xtl + box.xbr) / 2, (box.ytl + box.ybr) / 2
        level = regions.box(box.xtl, box.ytl, box.xbr, box.ybr)
        points = regions.turned(level, box.rotation, centre)
    else:
        raise regions.not_an_outline(shape.tag)
    values = {a.get("name", "").lower(): a.text or "" for a in shape.iterfind("attribute")}
    text = next((values[name] for name in _TEXT_NAMES if name in values), "")
    ticked = [name for name, value in values.items() if value == "true"]
    return regions.classed_word(points, text, [shape.get("label", ""), *ticked])


def write(out: Output) -> None:
    for split, records in out.splits():
        with out.path(f"cvat_{split}.xml").open("wb") as file:
            file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n')
            file.write(b"<version>1.1</version>\n" + _bytes(_meta()))
            for number, record in enumerate(records):
                words = out.words(record, lambda word: not _NOT_IN_XML.search(word.text))
                file.write(_bytes(_image(number, record, words)))
            file.write(b"</annotations>\n")


def _bytes(element: Element) -> bytes:
    # A parser would turn a bare CR into LF.
    return f"{tostring(element, 'unicode').replace('\r', '&#13;')}\n".encode()


def _meta() -> Element:
    meta = Element("meta")
    labels = SubElement(SubElement(meta, "task"), "labels")
    for legibility in Legibility:
        label = SubElement(labels, "label")
        SubElement(label, "name").text = legibility.value
        attributes = SubElement(label, "attributes")
        for name, kind, default in (("text", "text", ""), ("vertical", "checkbox", "false")):
            attribute = SubElement(attributes, "attribute")
            fields = {"name": name, "mutable": "False", "input_type": kind}
            for key, value in (fields | {"default_value": default, "values": default}).items():
                SubElement(attribute, key).text = value
    return meta


def _image(number: int, record: Record, words: list[Word]) -> Element:
    width, height = record.size or (0, 0)
    name = photo_path(record.split, record.key)
    image = Element("image", id=str(number), name=name, width=str(width), height=str(height))
    for word in words:
        points = ";".join(f"{x:.2f},{y:.2f}" for x, y in regions.pairs(word.points))
        label = word.legibility.value
        shape = SubElement(image, "polygon", label=label, occluded="0", points=points, z_order="0")
        SubElement(shape, "attribute", name="text").text = word.text
        SubElement(shape, "attribute", name="vertical").text = str(word.vertical).lower()
    return image
