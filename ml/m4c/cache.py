"""What frozen models make of a photo, kept on disk for every run that needs the same."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import orjson
from torch import Tensor

from ml import weights
from ml.data import Scene
from textocr.errors import InputError
from textocr.word import Word


class Seen(NamedTuple):
    words: Sequence[Word]
    features: dict[str, Tensor]  # float16, on the CPU


class Cache:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing is kept."""
        self._folder, self._version = folder, version("textocr-workbench")

    def seen(
        self, recipe: str, scenes: Sequence[Scene], look: Callable[[list[Scene]], list[Seen]]
    ) -> list[Seen]:
        """`look` at those scenes whose photo and words have not met this `recipe` before."""
        if self._folder is None:
            return look(list(scenes))
        paths = [self._folder / self._name(recipe, scene) for scene in scenes]
        found = {n: seen for n, path in enumerate(paths) if (seen := _read(path))}
        if lacking := [n for n in range(len(scenes)) if n not in found]:
            for n, seen in zip(lacking, look([scenes[n] for n in lacking]), strict=True):
                _write(paths[n], seen)
                found[n] = seen
        return [found[n] for n in range(len(scenes))]

    def _name(self, recipe: str, scene: Scene) -> str:
        digest = hashlib.sha256(orjson.dumps([self._version, recipe, scene.words]))
        with scene.open_picture() as file:
            digest.update(file.read())
        name = digest.hexdigest()
        return f"{name[:2]}/{name}.safetensors"


def _read(path: Path) -> Seen | None:
    """None if it is missing, or was cut short by a power failure."""
    with suppress(FileNotFoundError, ValueError, InputError):
        features, about = weights.parse(path.read_bytes())
        return Seen([Word(tuple(points), text) for points, text in about["words"]], features)
    return None


def _write(path: Path, seen: Seen) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    about = {"words": [(word.points, word.text) for word in seen.words]}
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(weights.dump(seen.features, about))
    Path(file.name).replace(path)
