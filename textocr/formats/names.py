"""Find the photo that a label record means, or the record that a photo belongs to, by name."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import chain, count
from pathlib import PurePosixPath

from textocr.errors import InputError
from textocr.formats.record import Record
from textocr.formats.sources import PHOTO_SUFFIXES
from textocr.splits import SPLIT_NAMES

_KEY = "[0-9a-f]{16}"
_WRITTEN = re.compile(rf"(?:^|/)(train|val|test)/(?:{_KEY}(?:_\d+)?|image-\d{{9}})(?:\.jpg)?$")
# Label Studio puts eight hex digits before an uploaded file's name, and _ for each space.
_UPLOADED = re.compile(r"(?:^|/)upload/(?:\d+/)?[0-9a-f]{8}-([^/]+)$")

_DATASET_WORD = re.compile(
    "(image|img|photo|gt|label|annotation|ann|set|data|txt|groundtruth|task|challenge|ch|icdar|ic"
    "|localization|transcription)s?"
)


@lru_cache  # each name is asked about several times in a row
def stem(name: str) -> str:
    """The file name less its photo extension. Other dots belong to the name."""
    path = PurePosixPath(name)
    return path.stem if path.suffix.lower() in PHOTO_SUFFIXES else path.name


@lru_cache
def bare(name: str) -> str:
    """The path less its photo extension."""
    return str(PurePosixPath(name).parent / stem(name))


def record_path(record: Record) -> str:
    return str(PurePosixPath(record.file).parent / record.name)


def free_key(given: str, seed: str, taken: Container[str]) -> str:
    """The given image id or, if it is blank or taken, one derived from `seed`."""
    derived = (hashlib.sha256(f"{seed}\n{n}".encode()).hexdigest()[:16] for n in count())
    return next(key for key in chain([given], derived) if key and key not in taken)


def given_key(*candidates: str) -> str:
    """TextOCR's and TextVQA's ids are kept, so that their files still join."""
    return next((key for key in candidates if re.fullmatch(_KEY, key)), "")


def split_written(record: Record) -> str:
    """The split in a path that our writers made: most formats have no field for it."""
    found = _WRITTEN.search(record_path(record))
    return found[1] if found else ""


def _before_upload(name: str) -> str:
    found = _UPLOADED.search(name)
    return stem(found[1]).casefold() if found else ""


def split_named(folders: list[str]) -> str:
    """`train` for .../train_images or .../train/images, and so on."""
    *_, grandparent, parent = "", "", *map(str.lower, folders)
    # Only a dataset's own folder counts: not `my-test` or `val-d-isere`.
    telling = "".join(w for w in re.findall("[a-z]+", parent) if not _DATASET_WORD.fullmatch(w))
    return SPLIT_NAMES.get(telling) or SPLIT_NAMES.get(grandparent, "")


def _of_different_splits(one: PurePosixPath, other: PurePosixPath) -> bool:
    """ICDAR 2015, for one, has an img_1 in each."""
    shared = set(one.parent.parts) & set(other.parent.parts)
    named = {split_named([f for f in p.parent.parts if f not in shared]) for p in (one, other)}
    return len(named - {""}) == 2


class NameIndex[Item]:
    """Labels seldom spell a photo's path exactly: folders and extensions differ or are missing."""

    def __init__(self, items: Iterable[tuple[str, Item]]) -> None:
        self._by_stem: dict[str, list[tuple[PurePosixPath, Item]]] = defaultdict(list)
        self._uploads: dict[str, list[tuple[PurePosixPath, Item]]] = defaultdict(list)
        self._spaced: dict[str, list[tuple[PurePosixPath, Item]]] = defaultdict(list)
        for name, item in items:
            entry, own = (PurePosixPath(name), item), stem(name).casefold()
            self._by_stem[own].append(entry)
            if original := _before_upload(name):
                self._uploads[original].append(entry)
            if " " in own:
                self._spaced[own.replace(" ", "_")].append(entry)

    def _namesakes(self, name: str) -> list[tuple[PurePosixPath, Item]]:
        own = stem(name).casefold()
        if own in self._by_stem:
            return self._by_stem[own]
        if original := _before_upload(name):
            return self._by_stem.get(original, []) + self._spaced.get(original, [])
        return self._uploads.get(own.replace(" ", "_"), [])

    def find(self, name: str) -> Item | None:
        """The item with this stem. Among several, the closest; a tie is refused, not guessed."""
        wanted = PurePosixPath(name)

        def closeness(path: PurePosixPath) -> tuple[int, bool, bool, bool]:
            shared = len(set(path.parent.parts) & set(wanted.parent.parts))
            same_stem = stem(path.name) == stem(wanted.name)
            return shared, path.parent == wanted.parent, path.name == wanted.name, same_stem

        namesakes = self._namesakes(name)
        candidates = [entry for entry in namesakes if not _of_different_splits(entry[0], wanted)]
        if len(candidates) < 2:
            return candidates[0][1] if candidates else None
        (best, item), (second, _), *_ = sorted(
            candidates, key=lambda candidate: closeness(candidate[0]), reverse=True
        )
        if closeness(best) == closeness(second):
            raise InputError(
                f"{wanted.name} could be {best} or {second}; "
                "import each set of labels with its own photos alone"
            )
        return item
