"""Convert labels from any format to another, with no database."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

from textocr import photos
from textocr.errors import InputError
from textocr.formats import embedded, frames, names, pairing, reading, sources, writing
from textocr.formats.output import photo_path
from textocr.formats.record import Findings, Record, distinct_captions, distinct_questions
from textocr.formats.sources import Source

# An image is known by its photo if that came, and else by its id or name.
type _Images = dict[Source | str, list[Record]]


def convert(paths: list[Path], to: str, out: Path, label_format: str = "") -> dict[str, Any]:
    """Returns the counts of images and words read, and the findings."""
    writing.check_writable(to)
    reading.check_format(label_format)
    writing.folder_check(out)
    findings = Findings()
    with ExitStack() as stack:
        files = list(embedded.unpack(sources.on_disk(paths), stack, findings))
        labels = [file for file in files if file.suffix not in sources.PHOTO_SUFFIXES]
        pictures = [file for file in files if file.suffix in sources.PHOTO_SUFFIXES]
        images = _match(reading.read_labels(labels, findings, label_format), pictures, findings)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = out if writing.needs_photos(to) else scratch
        records = _assemble(images, store, findings)
        if not records:
            causes = (f"{remark.file}: {remark.reason}" for remark in findings.skipped)
            raise InputError(next(causes, f"{', '.join(map(str, paths))}: no labels found"))

        def open_picture(record: Record) -> IO[bytes] | None:
            path = store / photo_path(record.split, record.key)
            return path.open("rb") if path.exists() else None

        writing.write(
            to,
            out,
            lambda split: (record for record in records if record.split == split),
            name="converted",
            open_picture=open_picture,
            findings=findings,
        )
    if to not in ("textvqa", "textcaps") and (unknown := sum(r.words is None for r in records)):
        findings.warn(
            str(out), f"images with no known words, so not written as labelled: {unknown}"
        )
    if unsized := sum(record.frame == "whole" and not record.size for record in records):
        findings.warn(str(out), f"word crops with no photo, whose outline is not known: {unsized}")
    words = sum(len(record.words or []) for record in records)
    return {"images": len(records), "words": words, **asdict(findings)}


def _match(records: Iterable[Record], pictures: Sequence[Source], findings: Findings) -> _Images:
    paired = pairing.by_photo(records, pictures, findings)
    images: _Images = defaultdict(list, {photo: found for photo, found in paired.items() if photo})
    for record in paired.get(None, ()):
        key = names.given_key(record.key, names.stem(record.name))
        images[key or f"{_split(record)}/{names.bare(record.name)}"].append(record)
    for picture in pictures:
        if picture not in images:
            findings.skip(picture.path, "no labels came with this photo")
    return images


def _split(record: Record) -> str:
    return record.split or names.split_named(record.file.split("/")[:-1]) or "train"


def _assemble(images: _Images, store: Path, findings: Findings) -> list[Record]:
    """One record for each image. Its picture is saved below `store`."""
    made: dict[str, Record] = {}
    for image, records in images.items():
        picture = None
        if isinstance(image, Source):
            try:
                picture = photos.prepare(image.read_photo())
            except InputError as error:
                findings.skip(image.path, f"{error}; its labels are left out")
                continue
        if not (records := _fitting(records, picture, findings)):
            continue
        path = image.path if isinstance(image, Source) else names.record_path(records[0])
        record = _merge(records, path, findings)
        if isinstance(image, Source):
            record.name = image.name
        given = names.given_key(*(r.key for r in records), names.stem(record.name))
        record.key = names.free_key(given, record.name, made)
        made[record.key] = record
        if picture:
            saved = store / photo_path(record.split, record.key)
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_bytes(picture.jpeg)
    return list(made.values())


def _fitting(
    records: Iterable[Record], picture: photos.Picture | None, findings: Findings
) -> list[Record]:
    """The records that suit the picture, in its frame."""
    fitting = []
    for record in records:
        try:
            if picture:
                frames.check_size(record.size, picture)
                if record.words:
                    record.words = frames.upright(record.words, record.size, picture, record.frame)
                record.size = picture.width, picture.height
            fitting.append(record)
        except InputError as error:
            findings.skip(record.file, f"{record.name}: {error}")
    return fitting


def _merge(records: Sequence[Record], path: str, findings: Findings) -> Record:
    chosen = pairing.words_record(records, path, records[0].name, findings)
    first = chosen or replace(records[0], words=None)
    return replace(
        first,
        questions=distinct_questions(q for record in records for q in record.questions),
        captions=distinct_captions(records),
        size=first.size or next((record.size for record in records if record.size), None),
        licence=next((record.licence for record in records if record.licence), ""),
        split=next((record.split for record in records if record.split), _split(first)),
    )
