"""Where words lie among each other, spelt out. The paper gives each token only its box.

From tens of thousands of questions a transformer works out from boxes which word is large, or
follows another. From a few thousand it does no better than naming the biggest word.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from textocr.word import Word

FRAME, TRAITS, MENTION, RELATION = 10, 30, 3, 14
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"^\d+$",
        r"^(1[5-9]|20)\d\d$",
        r"^\d\d?$",
        r"\d[:.]\d\d",
        r"[$£€%]",
        r"www|\.(com|org|net)",
        r"^\W+$",
        r"\d",
    )
]


def frames(words: Sequence[Word]) -> np.ndarray:
    """(T, FRAME) in pixels: the upright box; then centre, direction, length and height as read."""
    rows = np.zeros((len(words), FRAME), np.float32)
    for row, word in zip(rows, words, strict=True):
        points = np.array(word.points, float).view(complex)
        along = points[max(1, len(points) // 2 - 1)] - points[0]
        along = along / abs(along) if along else 1 + 0j
        turned = points / along
        low = complex(turned.real.min(), turned.imag.min())
        high = complex(turned.real.max(), turned.imag.max())
        centre, size = (low + high) / 2 * along, high - low
        row[:4] = points.real.min(), points.imag.min(), points.real.max(), points.imag.max()
        row[4:] = centre.real, centre.imag, along.real, along.imag, size.real + 1, size.imag + 1
    return rows


def relation(a: Tensor, b: Tensor) -> Tensor:
    """(..., RELATION) how frames `b` lie from frames `a`, in heights of `a`. They broadcast."""
    a, b = torch.broadcast_tensors(a.float(), b.float())
    line = a[..., 9:].clamp(min=1)
    overlap = a[..., 2:4].minimum(b[..., 2:4]) - a[..., :2].maximum(b[..., :2])
    lesser = (a[..., 2:4] - a[..., :2]).minimum(b[..., 2:4] - b[..., :2]).clamp(min=1)
    away = b[..., 4:6] - a[..., 4:6]
    along = (away * a[..., 6:8]).sum(-1, keepdim=True)
    across = away[..., 1:] * a[..., 6:7] - away[..., :1] * a[..., 7:8]
    gap = along - (a[..., 8:9] + b[..., 8:9]) / 2
    distances = torch.cat([away, -overlap, along, across, gap, gap.abs(), across.abs()], dim=-1)
    others = [
        (overlap / lesser).clamp(-1, 1),
        (a[..., 6:8] * b[..., 6:8]).sum(-1, keepdim=True),
        (b[..., 9:].clamp(min=1) / line).log().abs(),
        (a == b).all(-1, keepdim=True),
    ]
    return torch.cat([(2 * distances / line).asinh() / 2, *others], dim=-1)


def _closeness(of: np.ndarray) -> np.ndarray:
    """(T, 4) how near each word's neighbour is: after it, before it, under it and above it."""
    centre, along = (of[:, n] + 1j * of[:, n + 1] for n in (4, 6))
    length, height = of[:, 8], of[:, 9]
    away = (centre - centre[:, None]) / along[:, None]
    gap_along = (abs(away.real) - (length + length[:, None]) / 2) / height[:, None]
    gap_across = (abs(away.imag) - (height + height[:, None]) / 2) / height[:, None]
    unlike = abs(np.log(height / height[:, None]))
    in_line = abs(away.imag) < height[:, None] / 2
    beside = np.exp(-gap_along.clip(min=0) - unlike) * in_line
    stacked = np.exp(-gap_across.clip(min=0) - gap_along.clip(min=0) - unlike) * ~in_line
    sides = [beside * (away.real > 0), beside * (away.real < 0)]
    sides += [stacked * (away.imag > 0), stacked * (away.imag < 0)]
    return np.stack([side.max(axis=1) for side in sides], axis=1)


def traits(words: Sequence[Word], of: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(T, TRAITS) how each word stands out from the others, by place, size and kind of text."""
    if not words:
        return np.zeros((0, TRAITS), np.float32)
    area, height = np.log(of[:, 8] * of[:, 9]), np.log(of[:, 9])
    centre, line = (of[:, :2] + of[:, 2:4]) / 2, np.median(of[:, 9])
    repeats = Counter(word.text.lower() for word in words)
    columns = [
        *(np.arcsinh(2 * distance) for distance in _from_both_ends(area)),
        *(np.arcsinh(distance / line) for distance in _from_both_ends(centre[:, 1])),
        *(np.arcsinh(distance / line) / 2 for distance in _from_both_ends(centre[:, 0])),
        height.max() - height,
        np.log1p((-area).argsort().argsort()) / 2,
        (area - math.log(size[0] * size[1])) / 3 + 2,
        *abs(centre / size - 0.5).T * 4,
        np.full(len(words), math.log(len(words)) / 2),
        of[:, 6],
        *_closeness(of).T * 2,
    ]
    texts = [
        [
            math.log(len(text)) if text else 0,
            math.log(repeats[text.lower()]),
            text.isupper(),
            text.istitle(),
            text.islower(),
            *(bool(shape.search(text.lower())) for shape in _SHAPES),
        ]
        for text in (word.text for word in words)
    ]
    return np.hstack([np.stack(columns, axis=1), texts], dtype=np.float32)


def _from_both_ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.max() - values, values - values.min()


def mentions(question: str, tokens: Sequence[str]) -> np.ndarray:
    """(T, MENTION) whether the cleaned question holds each token, last of them, and at its end."""
    asked = question.split()
    places = {form: n for n, word in enumerate(asked, 1) for form in (word.strip("'\"."), word)}
    place = np.array([places.get(token, 0) for token in tokens], int)
    held = place > 0
    flags = held, held & (place == place.max(initial=0)), held & (place == len(asked))
    return np.stack(flags, axis=1).astype(np.float32)
