"""Tell label files apart by their content, and read them."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from itertools import batched
from pathlib import PurePosixPath

from textocr import geometry, limits
from textocr.errors import InputError
from textocr.formats import (
    coco,
    coco_text,
    crops_tsv,
    ctw1500,
    cvat,
    documents,
    hiertext,
    icdar2013,
    label_studio,
    labelme,
    layouts,
    lines,
    matlab,
    mmocr,
    names,
    ppocrlabel,
    st_vqa,
    textcaps,
    textocr_json,
    textvqa,
    total_text,
)
from textocr.formats.record import Findings, Record, Remark
from textocr.formats.sources import Source

_JSON_FORMATS = {
    "textocr": textocr_json,
    "coco-text": coco_text,
    "hiertext": hiertext,
    "coco": coco,
    "mmocr": mmocr,
    "labelme": labelme,
    "label-studio": label_studio,
    "textvqa": textvqa,
    "textcaps": textcaps,
    "st-vqa": st_vqa,
}
FORMATS = (*_JSON_FORMATS, *layouts.LAYOUTS, "icdar2013", "ppocrlabel", "cvat", "crops", "lmdb")

_AT_ONCE = 100
_UNKNOWN = "not a photo, or labels in a known format"

type _Folders = dict[PurePosixPath, list[layouts.LineFile]]


def check_format(label_format: str) -> str:
    if label_format and label_format not in FORMATS:
        raise InputError(f"Unknown format {label_format}; choose from {', '.join(FORMATS)}.")
    return label_format


def read_labels(
    sources: Iterable[Source], findings: Findings, label_format: str = ""
) -> list[Record]:
    """Read what can be read, and tell `findings` about the rest. `label_format` settles a doubt."""
    records = read_unflagged(sources, findings, label_format)
    findings.warnings += unsound_flagged(records)
    return records


def read_unflagged(
    sources: Iterable[Source], findings: Findings, label_format: str
) -> list[Record]:
    """For a caller with other work to do during `unsound_flagged`."""
    records = []
    folders: _Folders = defaultdict(list)
    with closing(matlab.Reader()) as mat:
        for source in sources:
            try:
                records += _read(source, mat, folders, findings, label_format)
            except InputError as error:
                findings.skip(source.path, error)
    for files in folders.values():
        records += layouts.read(files, findings, label_format)
    for record in records:
        record.split = record.split or names.split_written(record)
    return [record for record in records if _within_limits(record, findings)]


def _read(
    source: Source, mat: matlab.Reader, folders: _Folders, findings: Findings, label_format: str
) -> list[Record]:
    match source.suffix:
        case ".json" | ".jsonl":
            return _read_json(source, findings, label_format)
        case ".xml":
            return _read_xml(source, findings)
        case ".mat":
            return lines.record(source, mat.entries(source.read()), total_text.parse_mat, findings)
        case ".tsv":
            return crops_tsv.read(source, source.text(), findings)
        case ".txt":
            return _read_text(source, folders, findings, label_format)
        case ".zip":
            raise InputError("a zip inside an archive; unpack the outer one first")
    raise InputError(_UNKNOWN)


def _read_json(source: Source, findings: Findings, label_format: str) -> list[Record]:
    document = documents.load_file(source)
    fitting = [name for name, module in _JSON_FORMATS.items() if module.recognises(document)]
    if not fitting and label_format in _JSON_FORMATS and isinstance(document, dict):
        fitting = [label_format]
    if not fitting:
        raise InputError(_UNKNOWN)
    module = _JSON_FORMATS[label_format if label_format in fitting else fitting[0]]
    return list(module.read(source, document, findings))


def _read_xml(source: Source, findings: Findings) -> list[Record]:
    root = documents.load_xml(source.read())
    for module in (ctw1500, cvat):
        if module.recognises(root):
            return list(module.read(source, root, findings))
    raise InputError(_UNKNOWN)


def _read_text(
    source: Source, folders: _Folders, findings: Findings, label_format: str
) -> list[Record]:
    """A file in a comma layout is put in `folders` instead, to be read with its neighbours."""
    if PurePosixPath(source.name).name == "fileState.txt":
        return []  # PPOCRLabel's list of the photos that were checked
    text = source.text()
    if authors := total_text.authors_entries(text):
        return lines.record(source, authors, total_text.parse_authors, findings)
    entries = lines.numbered(text)
    if icdar2013.recognises(entries):
        return lines.record(source, entries, icdar2013.parse, findings)
    if entries and (label_format in ("crops", "ppocrlabel") or not layouts.recognises(entries)):
        if label_format != "crops" and ppocrlabel.recognises(entries):
            return ppocrlabel.read(source, entries, findings)
        if crops_tsv.recognises(entries):
            return crops_tsv.read(source, text, findings)
    if entries and not layouts.recognises(entries) and not layouts.named_as_labels(source):
        raise InputError(_UNKNOWN)
    folders[PurePosixPath(source.path).parent].append((source, entries))
    return []


def _within_limits(record: Record, findings: Findings) -> bool:
    words = record.words or []
    if len(words) > limits.MAX_IMAGE_WORDS:
        reason = f"{len(words)} words are over the limit of {limits.MAX_IMAGE_WORDS} on one image"
        findings.skip(record.file, f"{record.name}: {reason}")
        return False
    return True


def unsound_flagged(records: Iterable[Record]) -> list[Remark]:
    found, fault = Findings(), "crosses itself or has no area; kept, and flagged"
    for some in batched(records, _AT_ONCE):
        sound = iter(geometry.are_sound([word.points for r in some for word in r.words or []]))
        for record in some:
            for number in range(1, len(record.words or []) + 1):
                if not next(sound):
                    found.warn(record.file, f"word {number} of {record.name} {fault}")
    return found.warnings
