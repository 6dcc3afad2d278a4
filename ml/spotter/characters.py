"""The character map: its targets, its loss, and reading a word from it. Class 0 is background."""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ml import device
from ml.spotter.alphabet import START, STEPS
from ml.spotter.regions import Regions

_IGNORE = -100
_SURELY_TEXT = 192 / 255


def targets(regions: Regions, corners: Tensor, texts: Tensor, side: int) -> Tensor:
    """(R, side, side) classes.

    Args:
        corners: (R, steps, 4, 2) of each character of the region's word; NaN where not known.
        texts: (R, steps) their classes.
    """
    rows, places = corners[:, :, 0, 0].isfinite().nonzero().T
    quads = corners[rows, places]
    edges = torch.stack([quads.roll(1, 1) - quads, quads.roll(-1, 1) - quads])
    lengths = edges.norm(dim=3, keepdim=True)
    cores = quads + 0.25 * lengths.amin(0) * (edges / lengths.clamp(min=1e-6)).sum(0)
    inside = Regions(regions.images[rows], regions.boxes[rows], cores).masks(side)[:, 0].long()
    classes = texts[rows, places]
    # A character outside the alphabet is marked above all classes, and then ignored.
    unknown = int(texts.max()) + 1
    marks = inside * device.send(classes.masked_fill(classes == START, unknown))[:, None, None]
    owners = device.send(rows)[:, None, None].expand_as(marks)
    drawn = marks.new_full((len(regions), side, side), _IGNORE).scatter_reduce(
        0, owners, marks, "amax"
    )
    return drawn.masked_fill(drawn == unknown, _IGNORE)


def loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """Characters weigh as much in all as the background. With nothing to learn from it is zero."""
    background, characters = (wanted == 0).sum((1, 2)), (wanted > 0).sum((1, 2))
    known = characters > 0
    ratio = (background / characters.clamp(min=1) * known).sum() / known.sum().clamp(min=1)
    weights = (wanted == 0) + (wanted > 0) * ratio
    each = F.cross_entropy(logits.float(), wanted, ignore_index=_IGNORE, reduction="none")
    return (each * weights).sum() / weights.sum().clamp(min=1)


def read(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Each blob of text is a character, from left to right.

    Returns:
        (R, STEPS) classes followed by zeros, and their (R, STEPS, classes) mean probabilities.
    """
    probabilities = logits.float().softmax(1)
    count, classes, side, _ = probabilities.shape
    # All the maps are labelled at once, one under another with a blank row between.
    text = F.pad(1 - probabilities[:, 0] > _SURELY_TEXT, (0, 0, 0, 1)).byte().cpu().numpy()
    blobs, labels, _, centres = cv2.connectedComponentsWithStats(text.reshape(-1, side))
    owners = device.send(torch.from_numpy(labels).view(count, -1, side)[:, :side].flatten().long())
    sums = probabilities.new_zeros(blobs, classes)
    sums.index_add_(0, owners, probabilities.permute(0, 2, 3, 1).flatten(0, 2))
    x, y = centres[1:].T
    rows = (y // (side + 1)).astype(int)
    order = np.lexsort((x, rows))
    places = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    order, places = order[places < STEPS - 1], places[places < STEPS - 1]
    means = probabilities.new_zeros(count, STEPS, classes)
    means[rows[order], places] = F.normalize(sums[order + 1], p=1)
    return (means[:, :, 1:].argmax(2) + 1) * means.any(2), means
