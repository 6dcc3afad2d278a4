"""The whole network."""

from dataclasses import asdict, replace
from typing import NamedTuple, Self

import torch
from detectron2.layers import batched_nms
from torch import Tensor, nn

from ml import device, weights
from ml.presets import SpotterSize
from ml.spotter import box_head, trunk
from ml.spotter.alphabet import Alphabet
from ml.spotter.batches import Batch, Pictures
from ml.spotter.decoder import Reading
from ml.spotter.mask_head import MaskHead
from ml.spotter.proposals import propose
from ml.spotter.regions import Regions
from ml.spotter.segmentation import SegmentationHead, dice_loss, pixel_loss

LOWEST_BOX_SCORE = 0.05


class Detections(NamedTuple):
    """A row per detection, on the CPU, in the pixels of the resized pictures."""

    regions: Regions
    scores: Tensor
    masks: Tensor  # (R, 64, 64) over each box
    reading: Reading
    fc7: Tensor


class Features(NamedTuple):
    """What PixelM4C takes as a word's appearance; a row per word."""

    fc7: Tensor  # (R, size.box_features)
    hidden: Tensor  # (R, size.state): the decoder's state at the end symbol


class Spotter(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(
        self,
        size: SpotterSize,
        alphabet: Alphabet,
        mask_rois: int = 64,
        map_weights: tuple[float, float] = (1, 0),
    ) -> None:
        super().__init__()
        self.size, self.alphabet = size, alphabet
        self.mask_rois, self.map_weights = mask_rois, map_weights
        self.thresholds = (LOWEST_BOX_SCORE, 0.0)  # that a final word's box and text scores pass
        self.trunk = trunk.build(size.depth, size.channels)
        self.segmentation = SegmentationHead(size.channels)
        self.box_head = box_head.BoxHead(size.channels, size.box_features)
        self.mask_head = MaskHead(size.channels, size.state, alphabet.end + 1)
        self.register_buffer("mean", torch.tensor(trunk.MEAN), persistent=False)
        self.register_buffer("deviation", torch.tensor(trunk.DEVIATION), persistent=False)
        self.to(device.DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _segment(self, pictures: Pictures) -> tuple[Tensor, Tensor]:
        images = ((device.send(pictures.pixels) - self.mean) / self.deviation).permute(0, 3, 1, 2)
        fused, logits = self.segmentation(list(self.trunk(images).values()))
        # RoIAlign would make this copy at each call.
        return fused.to(torch.float32, memory_format=torch.contiguous_format), logits

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        fused, logits = self._segment(batch.pictures)
        probability, target = logits.sigmoid(), device.send(batch.text_map)
        map_loss = self.map_weights[0] * dice_loss(probability, target)
        if self.map_weights[1]:
            map_loss = map_loss + self.map_weights[1] * pixel_loss(logits, target)
        words = batch.words
        found = propose(probability, batch.pictures.sizes, self.size.min_kernel_side, strict=False)
        regions = found + words[batch.legible]
        positive, matched, negative = box_head.sample(regions, words, batch.legible)
        owners = regions.images[positive]
        read = torch.arange(len(owners)) - torch.searchsorted(owners, owners) < self.mask_rois
        return {
            "text_map": map_loss,
            **self.mask_head.losses(
                fused,
                regions[positive[read]],
                words.polygons[matched[read]],
                batch.texts[matched[read]],
            ),
            **self.box_head.losses(
                fused, regions[positive], words.boxes[matched], regions[negative]
            ),
        }

    @torch.no_grad()
    def detect(self, pictures: Pictures) -> Detections | None:
        with device.mixed_precision():
            fused, logits = self._segment(pictures)
            regions = propose(
                logits.sigmoid(), pictures.sizes, self.size.min_kernel_side, strict=True
            )
            scores, boxes, fc7 = self.box_head.refine(fused, regions)
            boxes = boxes.clamp(min=0).minimum(pictures.sizes[regions.images].repeat(1, 2))
            keep = batched_nms(boxes, scores, regions.images, 0.5)
            has_area = (boxes[keep, 2:] - boxes[keep, :2] >= 1).all(1)
            keep = keep[has_area & (scores[keep] > LOWEST_BOX_SCORE)]
            if not len(keep):
                return None
            regions = replace(regions, boxes=boxes)[keep]
            masks, reading = self.mask_head.read(fused, regions, self.size.beam)
        return Detections(regions, scores[keep], masks, reading, fc7[keep])

    def describe(self, pictures: Pictures, regions: Regions, texts: Tensor) -> Features:
        """Of given words, teacher-forced on their (R, STEPS) `texts`. R must not be 0."""
        fused, _ = self._segment(pictures)
        hidden = self.mask_head.decoder.last_states(
            self.mask_head(fused, regions), device.send(texts)
        )
        return Features(self.box_head.fc7(fused, regions).float(), hidden.float())

    def dump(self) -> bytes:
        about = {
            "size": asdict(self.size),
            "alphabet": asdict(self.alphabet),
            "thresholds": self.thresholds,
        }
        return weights.dump(self.state_dict(), about)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        tensors, about = weights.parse(data)
        size = SpotterSize(**about["size"])
        spotter = cls(size, Alphabet(**about["alphabet"]))
        spotter.load_state_dict(tensors)
        spotter.thresholds = tuple(about["thresholds"])
        return spotter.eval()
