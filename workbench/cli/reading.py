"""`read`."""

import io
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path

from PIL import Image

from ml.prelabel.engine import Engine
from ml.prelabel.found import Found, final
from textocr import photos
from textocr.errors import InputError
from textocr.formats import embedded, sources
from textocr.formats.record import Findings
from textocr.progress import showing
from workbench.cli import output

type Spot = Callable[[Image.Image], list[Found]]

# Each thread may hold a whole decoded photo.
_MOST_THREADS = 16


def pre_labeller() -> Spot:
    engine = Engine.configured()
    return lambda picture: final(engine.detect(picture))


def read_paths(paths: list[Path], spot: Spot, *, as_json: bool) -> None:
    """Print what `spot` returns for each photo. It is called from several threads at once."""
    findings = Findings()
    with ExitStack() as stack:
        given = sources.on_disk(paths)
        named = {str(path) for path in paths}
        files = []
        for file in embedded.unpack(given, stack, findings):
            if file.suffix in sources.PHOTO_SUFFIXES:
                files.append(file)
            elif file.path in named:  # in a folder, labels beside the photos are no fault
                findings.skip(file.path, "not a photo")
        images = _read_all(files, spot, findings)
    if as_json:
        listed = {
            name: [{"points": x.word.points, "text": x.word.text, "score": x.score} for x in found]
            for name, found in images.items()
        }
        output.print_json({"images": listed, **asdict(findings)})
    elif images:
        for name, found in images.items():
            print(f"{name}: {' '.join(one.word.text for one in found)}")
        counts = {"images": len(images), "words": sum(map(len, images.values()))}
        output.print_result(counts | asdict(findings), "Read", as_json=False)
    if not images:
        causes = (f"{remark.file}: {remark.reason}" for remark in findings.skipped)
        raise InputError(next(causes, f"{paths[0]}: holds no photo"))


def _read_all(
    files: Sequence[sources.Source], spot: Spot, findings: Findings
) -> dict[str, list[Found]]:
    images: dict[str, list[Found]] = {}
    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(min(cores, _MOST_THREADS)) as threads, showing() as show:
        results = threads.map(partial(_read, spot), files)
        try:
            for done, (file, result) in enumerate(zip(files, results, strict=True), start=1):
                if isinstance(result, InputError):
                    findings.skip(file.path, result)
                elif file.name in images:
                    findings.warn(file.path, f"listed by its path, as another is named {file.name}")
                    images[file.path] = result
                else:
                    images[file.name] = result
                show("Reading photos", done, len(files))
        finally:
            threads.shutdown(cancel_futures=True)
    return images


def _read(spot: Spot, file: sources.Source) -> list[Found] | InputError:
    try:
        picture = Image.open(io.BytesIO(photos.prepare(file.read_photo()).jpeg))
    except InputError as error:
        return error
    with picture:
        return spot(picture)
