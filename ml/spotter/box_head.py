"""Is a proposal a word, and where exactly is its box?"""

import torch
import torch.nn.functional as F
from detectron2.layers import ShapeSpec
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.modeling.roi_heads import FastRCNNConvFCHead
from detectron2.structures import Boxes, pairwise_iou
from torch import Tensor, nn

from ml import device
from ml.spotter.regions import Regions

_POOL = 7
_MOST_POSITIVE, _MOST_SAMPLED = 128, 512  # per image
_TRANSFORM = Box2BoxTransform((10.0, 10.0, 5.0, 5.0))


class BoxHead(nn.Module):
    def __init__(self, channels: int, features: int) -> None:
        super().__init__()
        shape = ShapeSpec(channels=channels, height=_POOL, width=_POOL)
        self.layers = FastRCNNConvFCHead(shape, conv_dims=[], fc_dims=[features, features])
        self.out = nn.Linear(features, 2 + 4)
        nn.init.normal_(self.out.weight, std=0.001)
        nn.init.zeros_(self.out.bias)

    def fc7(self, fused: Tensor, regions: Regions) -> Tensor:
        features: Tensor = self.layers(regions.pool(fused, _POOL) * regions.masks(_POOL))
        return features

    def forward(self, fc7: Tensor) -> tuple[Tensor, Tensor]:
        """(R, 2) logits for background and word, and (R, 4) box deltas."""
        out = self.out(fc7).float()
        return out[:, :2], out[:, 2:]

    def losses(
        self, fused: Tensor, positive: Regions, truths: Tensor, negative: Regions
    ) -> dict[str, Tensor]:
        """`truths` holds the true box of each positive region."""
        logits, deltas = self(self.fc7(fused, positive + negative))
        labels = (torch.arange(len(logits), device=logits.device) < len(positive)).long()
        wanted = device.send(_TRANSFORM.get_deltas(positive.boxes, truths))
        count = max(len(logits), 1)
        return {
            "box_class": F.cross_entropy(logits, labels, reduction="sum") / count,
            "box": F.smooth_l1_loss(deltas[: len(positive)], wanted, reduction="sum") / count,
        }

    def refine(self, fused: Tensor, regions: Regions) -> tuple[Tensor, Tensor, Tensor]:
        """Scores (R,), corrected boxes (R, 4) and fc7 features, on the CPU."""
        logits, deltas = self(fc7 := self.fc7(fused, regions))
        boxes = _TRANSFORM.apply_deltas(deltas.cpu(), regions.boxes)
        return logits.softmax(1)[:, 1].cpu(), boxes, fc7.float().cpu()


def sample(regions: Regions, words: Regions, legible: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Choose regions to train on, in random order within each image.

    A region that matches an unreadable word is neither positive nor negative.

    Returns:
        Indices of the positive regions, of the word that each matches, and of the negative regions.
    """
    chosen = [(torch.empty(0, dtype=torch.long),) * 3]
    for image in regions.images.unique().tolist():
        own = (regions.images == image).nonzero()[:, 0]
        own = own[torch.randperm(len(own))]
        truths = (words.images == image).nonzero()[:, 0]
        overlaps = pairwise_iou(Boxes(regions.boxes[own]), Boxes(words.boxes[truths]))
        best, nearest = F.pad(overlaps, (0, 1), value=-1).max(1)  # padded for a wordless image
        hit = best >= 0.5
        matched = truths[nearest[hit]]
        positive = legible[matched].nonzero()[:_MOST_POSITIVE, 0]
        negative = own[~hit][: _MOST_SAMPLED - len(positive)]
        chosen.append((own[hit][positive], matched[positive], negative))
    positives, matches, negatives = (torch.cat(part) for part in zip(*chosen, strict=True))
    return positives, matches, negatives
