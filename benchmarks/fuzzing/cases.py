"""A case is a sample, spoilt as a seed says, and given to what reads it.

It may be read, skipped or refused with an InputError. Any other exception is a fault.
"""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from random import Random

import orjson

from benchmarks.fuzzing import samples
from benchmarks.fuzzing.samples import Files
from benchmarks.fuzzing.spoiling import spoil
from ml import header
from textocr import photos
from textocr.errors import InputError
from textocr.formats import conversion, reading, scored, writing
from textocr.metrics import files as scores

type Reader = Callable[[Files, Path, Random], object]


# Each of these starts a process.
SLOW = ("lmdb", "total-text, matlab", "total-text, packed matlab")


def _save(files: Files, folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _convert(files: Files, folder: Path, chance: Random) -> object:
    given, out = folder / "a" / "given", folder / "a" / "out"
    _save(samples.with_photo(files) if chance.random() < 0.5 else files, given)
    stated = chance.choice(reading.FORMATS) if chance.random() < 0.1 else ""
    try:
        return conversion.convert([given], chance.choice(writing.WRITABLE), out, stated)
    finally:
        assert {*folder.glob("*"), *folder.glob("a/*")} <= {given.parent, given, out}


def _score(kind: str, files: Files, folder: Path, chance: Random) -> object:
    _save(files, folder)
    truth, predictions = folder / "truth", folder / "predictions"
    if kind == "tokens":
        return len(scored.tokens(truth))
    if kind == "captions":  # only read: METEOR takes seconds to start
        return scored.references(truth), scored.predicted_captions(predictions)
    return getattr(scores, f"score_{kind}")(truth, predictions)


def _photo(files: Files, folder: Path, chance: Random) -> object:
    return photos.prepare(files["photo"]).width


def _weights(files: Files, folder: Path, chance: Random) -> object:
    data = len(files["header"]).to_bytes(8, "little") + files["header"] + bytes(4)
    return len(header.about(data))


@cache
def kinds() -> dict[str, tuple[Files, Reader]]:
    return {
        **{name: (files, _convert) for name, files in samples.labels().items()},
        **{f"photo: {name}": (files, _photo) for name, files in samples.pictures().items()},
        **{f"score: {n}": (files, partial(_score, n)) for n, files in samples.scored().items()},
        **{f"weights: {name}": (files, _weights) for name, files in samples.weights().items()},
    }


def spoilt(kind: str, chance: Random) -> Files:
    files = kinds()[kind][0]
    name = chance.choice(sorted(files))
    data = spoil(files[name], chance)
    return files | {name: _with_checksums(data) if name.endswith(".tar") else data}


def _with_checksums(tar: bytes) -> bytes:
    """Or a spoilt header would never be believed."""
    blocks = [bytearray(tar[at : at + 512]) for at in range(0, len(tar), 512)]
    for block in blocks:
        if block[257:262] == b"ustar":
            block[148:156] = b" " * 8
            block[148:155] = b"%06o\0" % sum(block)
    return b"".join(blocks)


def read(kind: str, files: Files, chance: Random) -> object:
    with tempfile.TemporaryDirectory() as folder:
        result = kinds()[kind][1](files, Path(folder), chance)
    orjson.dumps(result)  # as the commands print it
    return result


def is_read(kind: str, seed: int) -> bool:
    """False if it is refused."""
    chance = Random(f"{kind} {seed}")
    with suppress(InputError):
        read(kind, spoilt(kind, chance), chance)
        return True
    return False
