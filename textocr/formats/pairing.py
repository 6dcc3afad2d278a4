"""Which label records go with which photo, for imports and conversions alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from textocr.errors import InputError
from textocr.formats import names
from textocr.formats.names import NameIndex
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source


def by_photo(
    records: Iterable[Record], photos: Iterable[Source], findings: Findings
) -> dict[Source | None, list[Record]]:
    """Records whose photo is not among these are under None."""
    index = NameIndex((photo.path, photo) for photo in photos)
    paired: dict[Source | None, list[Record]] = defaultdict(list)
    for record in records:
        try:
            photo = index.find(names.record_path(record))
        except InputError as error:
            findings.skip(record.file, error)
        else:
            paired[photo].append(record)
    return paired


def words_record(
    records: Sequence[Record], path: str, name: str, findings: Findings
) -> Record | None:
    """Of the records that give one image's words, the one that lies closest to its `path`.

    If they differ and none is closest, none is taken.
    """
    giving = [record for record in records if record.words is not None]
    if all(record.words == giving[0].words for record in giving[1:]):
        return giving[0] if giving else None
    try:
        best = NameIndex((names.record_path(record), record) for record in giving).find(path)
    except InputError:
        best = None
    for record in giving:
        if record is not best:
            other = best or next(other for other in giving if other is not record)
            findings.skip(record.file, f"{other.file} also has words for {name}")
    return best
