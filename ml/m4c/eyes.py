"""The frozen models through which PixelM4C sees: an OCR, a spotter and an object detector."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ml import device
from ml.data import Scene, Watcher
from ml.m4c.cache import Cache, Seen
from ml.m4c.objects import Detector
from ml.m4c.presets import M4CSize, Setup, Source
from ml.m4c.sights import Sight, Subject
from ml.prelabel.settings import models_name
from ml.spotter import spotting
from ml.spotter.model import LOWEST_BOX_SCORE, Spotter
from textocr.metrics.bounds import box_area
from textocr.metrics.vqa import clean
from textocr.word import Word

if TYPE_CHECKING:
    from ml.prelabel.engine import Engine

_AT_ONCE = 8 if device.ON_GPU else 1


def _kept(lh: Tensor, fc7: Tensor) -> dict[str, Tensor]:
    """Both, so that runs that differ in this share what is cached."""
    return {"lh": lh.half().cpu(), "fc7": fc7.half().cpu()}


class Eyes:
    def __init__(
        self, size: M4CSize, setup: Setup, spotter: bytes | None, detector: str, cache: Path | None
    ) -> None:
        """Without the name of a `detector` there are no objects."""
        self._size, self._setup, self._cache = size, setup, Cache(cache)
        self.detector_name = detector
        self.spotter = Spotter.parse(spotter) if spotter else None
        self._recipe = hashlib.sha256(spotter or b"").hexdigest()
        self._detector = Detector(detector, size.object_side) if detector else None
        self.object_width = self._detector.width if self._detector else 0
        widths = {"none": 0, "detector": self.object_width}
        if self.spotter:
            widths |= {"lh": self.spotter.size.state, "fc7": self.spotter.size.box_features}
        self.appearance_width = widths[setup.looks]

    def see(self, subjects: Sequence[Subject], source: Source, watcher: Watcher) -> list[Sight]:
        sights: list[Sight] = []
        for group in batched(subjects, _AT_ONCE):
            watcher.progress("Looking at the images", len(sights), len(subjects))
            sights += self._see(group, source)
        return sights

    def _see(self, subjects: Sequence[Subject], source: Source) -> list[Sight]:
        read = self._read(subjects, source)
        words = [one.words[: self._setup.tokens] for one in read]
        features = [dict(one.features) for one in read]
        shown = {n: replace(s.photo, words=words[n]) for n, s in enumerate(subjects) if s.photo}
        looks = self._setup.looks
        if looks in ("lh", "fc7"):
            given = {n: scene for n, scene in shown.items() if looks not in features[n]}
            described = self._cache.seen(f"{self._recipe} told", [*given.values()], self._describe)
            for n, one in zip(given, described, strict=True):
                features[n] |= one.features
        if self._detector:
            scenes = [s if looks == "detector" else replace(s, words=()) for s in shown.values()]
            found = self._cache.seen(self._detector.recipe, scenes, self._detector.look)
            for n, one in zip(shown, found, strict=True):
                features[n] |= one.features

        def rows(table: Tensor | None, most: int, blank: tuple[int, int]) -> np.ndarray:
            return np.zeros(blank, np.float16) if table is None else table[:most].numpy().copy()

        return [
            Sight(
                subject,
                kept,
                rows(seen.get(looks), len(kept), (len(kept), self.appearance_width)),
                rows(seen.get("objects"), self._size.objects, (0, 4 + self.object_width)),
                (subject.words or one.words) if source == "annotations" else one.words,
            )
            for subject, one, kept, seen in zip(subjects, read, words, features, strict=True)
        ]

    def _read(self, subjects: Sequence[Subject], source: Source) -> list[Seen]:
        """Every word, best or largest first. The spotter reads what nobody has labelled."""
        read = [
            Seen(_legible(s.words or ()) if source == "annotations" else [], {}) for s in subjects
        ]
        unread = {
            n: replace(s.photo, words=())
            for n, s in enumerate(subjects)
            if s.photo and (source != "annotations" or (s.words is None and self.spotter))
        }
        if source == "external":
            found = self._cache.seen(models_name(), [*unread.values()], self._external)
        else:
            found = self._cache.seen(self._recipe, [*unread.values()], self._spot) if unread else []
        for n, one in zip(unread, found, strict=True):
            read[n] = one
        return read

    def _spot(self, scenes: list[Scene]) -> list[Seen]:
        assert self.spotter
        size, seen = self.spotter.size, []
        for candidates in spotting.spot(self.spotter, scenes, Watcher(), ""):
            # Doubtful words are kept: the model can ignore a token, but cannot copy a missing one.
            passed = spotting.final(candidates, (LOWEST_BOX_SCORE, 0.0))
            kept = [one for one in passed if clean(one.word.text)]
            lh = torch.cat([s.appearance[None] for s in kept] or [torch.empty(0, size.state)])
            fc7 = torch.cat([s.fc7[None] for s in kept] or [torch.empty(0, size.box_features)])
            seen.append(Seen([one.word for one in kept], _kept(lh, fc7)))
        return seen

    @torch.no_grad()
    def _describe(self, scenes: list[Scene]) -> list[Seen]:
        assert self.spotter
        described = spotting.describe(self.spotter, scenes)
        return [Seen([], _kept(one.hidden, one.fc7)) for one in described]

    @cached_property
    def _engine(self) -> "Engine":
        from ml.prelabel.engine import Engine

        return Engine.configured(torch.get_num_threads())

    def _external(self, scenes: list[Scene]) -> list[Seen]:
        from ml.prelabel.found import final

        pictures = (Image.fromarray(scene.pixels(*scene.size)) for scene in scenes)
        found = (final(self._engine.detect(picture)) for picture in pictures)
        return [Seen([one.word for one in each if clean(one.word.text)], {}) for each in found]


def _legible(words: Sequence[Word]) -> list[Word]:
    return sorted((w for w in words if w.legible and clean(w.text)), key=box_area, reverse=True)
