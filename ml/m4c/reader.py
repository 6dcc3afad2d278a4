"""A whole PixelM4C: its eyes, its language and its network."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict
from itertools import batched
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import nn

from ml import device, weights
from ml.data import Watcher
from ml.m4c import batches
from ml.m4c.answers import Vocabulary
from ml.m4c.batches import Prompt
from ml.m4c.eyes import Eyes
from ml.m4c.language import Language
from ml.m4c.model import PixelM4C, Widths
from ml.m4c.presets import M4CSize, Setup
from ml.m4c.tuning import Tuned
from textocr.word import Word

_AT_ONCE = 64


class Said(NamedTuple):
    text: str
    copied: list[Word]


class Reader:
    def __init__(
        self, size: M4CSize, setup: Setup, eyes: Eyes, vocabulary: Vocabulary, fasttext: str = ""
    ) -> None:
        self.size, self.setup, self.eyes, self.vocabulary = size, setup, eyes, vocabulary
        self.language = Language(size.language_model, fasttext)
        widths = Widths(eyes.appearance_width, eyes.object_width, len(vocabulary), setup.steps)
        self.answerer = PixelM4C(size, widths, self.language).eval()
        self.tuned = None
        if setup.tuned:
            assert eyes.spotter
            self.tuned = Tuned(self.answerer, deepcopy(eyes.spotter), setup.looks).eval()

    @property
    def network(self) -> nn.Module:
        """All that is trained."""
        return self.tuned or self.answerer

    @torch.no_grad()
    def say(self, prompts: Sequence[Prompt], watcher: Watcher | None = None) -> list[Said]:
        if self.tuned:
            again = {sight: self.tuned.seen_again(sight) for sight in {p.sight for p in prompts}}
            prompts = [Prompt(again[prompt.sight], prompt.question) for prompt in prompts]
        order = sorted(range(len(prompts)), key=lambda n: len(prompts[n].sight.words))
        said: dict[int, Said] = {}
        for numbers in batched(order, _AT_ONCE):
            if watcher:
                watcher.progress("Answering", len(said), len(prompts))
            sights = [prompts[n].sight for n in numbers]
            inputs = batches.inputs([prompts[n] for n in numbers], self.language)
            with device.mixed_precision():
                outputs = self.answerer.decode(self.answerer.embed(inputs)).tolist()
            for n, sight, output in zip(numbers, sights, outputs, strict=True):
                text, copied = self.vocabulary.say(output, sight.tokens)
                said[n] = Said(text, [sight.words[token] for token in copied])
        return [said[n] for n in range(len(prompts))]

    def dump(self) -> bytes:
        about = {
            "size": asdict(self.size),
            "setup": asdict(self.setup),
            "vocabulary": self.vocabulary.words,
            "detector": self.eyes.detector_name,
            "fasttext": self.language.fasttext,
        }
        return weights.dump(self.network.state_dict(), about)

    @classmethod
    def parse(cls, data: bytes, spotter: bytes | None, cache: Path | None = None) -> Self:
        """`spotter` is the one that it was trained through."""
        tensors, about = weights.parse(data)
        size, setup = M4CSize(**about["size"]), Setup(**about["setup"])
        eyes = Eyes(size, setup, spotter, about["detector"], cache)
        reader = cls(size, setup, eyes, Vocabulary(about["vocabulary"]), about["fasttext"])
        reader.network.load_state_dict(tensors)
        return reader
