"""Questions and sights to padded tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ml import device
from ml.m4c import answers, layout
from ml.m4c.language import Language
from ml.m4c.sights import Sight
from textocr.metrics.vqa import clean

# A GPU's libraries plan anew for each shape, so lengths there are rounded up to a few.
_ROUNDING = 16 if device.ON_GPU else 1


@dataclass(frozen=True)
class Prompt:
    """What the network is shown. A captioner's question is empty."""

    sight: Sight
    question: str


class Inputs(NamedTuple):
    pieces: Tensor  # (N, Q), padded with 0
    objects: Tensor  # (N, O, features)
    object_boxes: Tensor  # (N, O, 4)
    object_mask: Tensor  # (N, O)
    texts: Tensor  # (N, T, features): unit word vector, unit PHOC
    appearance: Tensor  # (N, T, features)
    token_boxes: Tensor  # (N, T, 4)
    token_mask: Tensor  # (N, T)
    hints: Tensor  # (N, T, layout.TRAITS + layout.MENTION)
    frames: Tensor  # (N, T, layout.FRAME)


class Batch(NamedTuple):
    inputs: Inputs
    previous: Tensor  # (N, steps) the decoder's inputs, padded with PAD
    places: Tensor  # (3, K) example, step and index of each target that is not zero
    values: Tensor  # (K,)


def _padded(rows: Sequence[np.ndarray]) -> Tensor:
    """At least one slot, so that there is always a row to pick."""
    length = max(1, *map(len, rows))
    shape = len(rows), length + -length % _ROUNDING, *rows[0].shape[1:]
    padded = np.zeros(shape, rows[0].dtype)
    for slots, row in zip(padded, rows, strict=True):
        slots[: len(row)] = row
    return torch.from_numpy(padded)


def inputs(prompts: Sequence[Prompt], language: Language) -> Inputs:
    sights = [prompt.sight for prompt in prompts]
    texts = [np.array(list(map(language.features, s.tokens)), np.float16) for s in sights]
    named = [layout.mentions(clean(p.question), p.sight.tokens) for p in prompts]
    return Inputs(
        _padded([np.array(language.pieces(prompt.question)) for prompt in prompts]),
        _padded([sight.objects[:, 4:] for sight in sights]),
        _padded([sight.objects[:, :4].astype(np.float32) for sight in sights]),
        _padded([np.ones(len(sight.objects), bool) for sight in sights]),
        _padded([text.reshape(-1, language.token_width) for text in texts]),
        _padded([sight.appearance for sight in sights]),
        _padded([sight.boxes for sight in sights]),
        _padded([np.ones(len(sight.tokens), bool) for sight in sights]),
        _padded([np.hstack([s.traits, n]) for s, n in zip(sights, named, strict=True)]),
        _padded([sight.frames for sight in sights]),
    )


def training_batch(
    given: Inputs, spellings: Sequence[answers.Scored], steps: int, rng: np.random.Generator
) -> Batch:
    """One of each example's spellings is drawn. An example with none adds nothing."""
    drawn = [
        answers.targets(ways, ways[rng.integers(len(ways))][0], steps)
        if ways
        else ([answers.PAD], {})
        for ways in spellings
    ]
    places = [(n, *place) for n, (_, wanted) in enumerate(drawn) for place in wanted]
    return Batch(
        given,
        _padded([np.array(previous) for previous, _ in drawn])[:, :steps],
        torch.tensor(places, dtype=torch.long).view(-1, 3).T,
        torch.tensor([value for _, wanted in drawn for value in wanted.values()]),
    )
