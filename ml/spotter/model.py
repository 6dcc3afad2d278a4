"""The whole network."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple, Self

import torch
from detectron2.layers import batched_nms
from torch import Tensor, nn

from ml import device, weights
from ml.presets import SpotterSize
from ml.spotter import box_head, outlines, trunk
from ml.spotter.alphabet import Alphabet, trimmed
from ml.spotter.batches import Batch, Pictures
from ml.spotter.decoder import Reading
from ml.spotter.mask_head import FeatureReader, MaskHead, in_parts, padded
from ml.spotter.proposals import propose
from ml.spotter.regions import Outline, Regions
from ml.spotter.segmentation import SegmentationHead, dice_loss, pixel_loss
from ml.spotter.strip_reader import StripReader

NAME = "spotter"
LOWEST_BOX_SCORE = 0.05


class Detections(NamedTuple):
    """A row per detection, on the CPU, in the pixels of the resized pictures."""

    images: Tensor
    outlines: list[Outline]
    scores: Tensor
    fc7: Tensor
    reading: Reading
    character_scores: Tensor  # 1 where there is no character map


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
        self.lexicon_threshold = 0.0  # takes the second one's place where there is a lexicon
        self.has_character_map = False  # it learns only where characters are outlined
        self.trunk = trunk.build(size.depth, size.channels)
        self.segmentation = SegmentationHead(size.channels)
        self.box_head = box_head.BoxHead(size.channels, size.box_features)
        self.mask_head = MaskHead(size.channels)
        self.reader: StripReader | FeatureReader = (
            StripReader(size.strip_channels, size.state, alphabet.end + 1)
            if size.strip_channels
            else FeatureReader(size.channels, size.state, alphabet.end + 1)
        )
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
        losses = {"text_map": self.map_weights[0] * dice_loss(probability, target)}
        if self.map_weights[1]:
            losses["text_map"] = losses["text_map"] + self.map_weights[1] * pixel_loss(
                logits, target
            )
        if isinstance(self.reader, StripReader):
            # Before the proposals, so that a GPU has work while they are traced.
            losses |= self.reader.losses(batch.strips, batch.strip_texts)
        words = batch.words
        found = propose(probability, batch.pictures.sizes, self.size.min_kernel_side, strict=False)
        regions = found + words[batch.legible]
        positive, matched, negative = box_head.sample(regions, words, batch.legible)
        owners = regions.images[positive]
        read = torch.arange(len(owners)) - torch.searchsorted(owners, owners) < self.mask_rois
        if len(positive):
            losses |= self._word_losses(batch, fused, regions[positive[read]], matched[read])
        truths = words.boxes[matched]
        return losses | self.box_head.losses(fused, regions[positive], truths, regions[negative])

    def _word_losses(
        self, batch: Batch, fused: Tensor, regions: Regions, matched: Tensor
    ) -> dict[str, Tensor]:
        count, rows = len(regions), padded(len(regions))
        features, words = self.mask_head(fused, regions[rows]), matched[rows]
        each = {"mask": self.mask_head.loss(features, regions[rows], batch.words.polygons[words])}
        if isinstance(self.reader, FeatureReader):
            each["text"] = self.reader.text_loss(features, batch.texts[words])
        losses = {name: values[:count].mean() for name, values in each.items()}
        if isinstance(self.reader, FeatureReader) and self.has_character_map:
            losses["character_map"] = self.reader.character_loss(
                features[:count], regions, batch.characters[matched], batch.texts[matched]
            )
        return losses

    @torch.no_grad()
    def detect(self, pictures: Pictures) -> Detections | None:
        with device.mixed_precision():
            fused, logits = self._segment(pictures)
            regions = propose(
                logits.sigmoid(), pictures.sizes, self.size.min_kernel_side, strict=True
            )
            scores, boxes, fc7 = self.box_head.refine(fused, regions)
            boxes = boxes.clamp(min=0).minimum(pictures.sizes[regions.images].repeat(1, 2))
            keep = batched_nms(boxes, scores, regions.images, 0.5).sort().values
            has_area = (boxes[keep, 2:] - boxes[keep, :2] >= 1).all(1)
            keep = keep[has_area & (scores[keep] > LOWEST_BOX_SCORE)]
            if not len(keep):
                return None
            regions = replace(regions, boxes=boxes)[keep]
            masks, *read = self._look_closely(fused, regions)
            traces = list(map(outlines.trace, masks.numpy(), regions.boxes.numpy()))
            rows = [n for n, trace in enumerate(traces) if len(trace) >= 3]
            if not rows:
                return None
            traces, images = [traces[n] for n in rows], regions.images[rows]
            bands = outlines.bands_of_traces(traces)
            if isinstance(self.reader, StripReader):
                strips = pictures.strips(images, bands)
                reading, turned = self.reader.read(strips, bands.angle, self.size.beam)
                shapes, by_map = bands.turned(turned).outlines(), torch.ones(len(rows))
            else:
                by_map, *parts = (part[rows] for part in read)
                shapes, reading = outlines.from_top_left(traces, bands), Reading(*parts)
        return Detections(images, shapes, scores[keep[rows]], fc7[keep[rows]], reading, by_map)

    def _look_closely(self, fused: Tensor, regions: Regions) -> list[Tensor]:
        """On the CPU: the masks and, if features are read, the map's scores and the reading."""
        parts = []
        for rows in in_parts(len(regions)):
            features = self.mask_head(fused, regions[rows])
            parts.append([self.mask_head.masks(features)])
            if isinstance(self.reader, FeatureReader):
                with_map = self.has_character_map
                reading, by_map = self.reader.read(features, self.size.beam, with_map=with_map)
                parts[-1] += [by_map, *reading]
        return [torch.cat(part)[: len(regions)].cpu() for part in zip(*parts, strict=True)]

    def describe(
        self,
        pictures: Pictures,
        images: Sequence[int],
        given: Sequence[Outline],
        texts: Sequence[str],
    ) -> Features:
        """Of one or more given words, teacher-forced on their texts."""
        fused, _ = self._segment(pictures)
        regions = Regions.of(images, given)
        if strips := isinstance(self.reader, StripReader):
            cells = self.reader.cells(
                pictures.strips(regions.images, outlines.bands_of_labels(given))
            )
        else:
            parts = (self.mask_head(fused, regions[rows]) for rows in in_parts(len(regions)))
            cells = torch.cat([self.reader.cells(part) for part in parts])[: len(regions)]
        targets = device.send(trimmed(self.alphabet.targets(texts, skip_unknown=strips)))
        hidden = self.reader.decoder.last_states(cells, targets)
        return Features(self.box_head.fc7(fused, regions).float(), hidden)

    def dump(self) -> bytes:
        about = {
            "model": NAME,
            "size": asdict(self.size),
            "alphabet": asdict(self.alphabet),
            "thresholds": [*self.thresholds, self.lexicon_threshold],
            "character_map": self.has_character_map,
        }
        return weights.dump(self.state_dict(), about)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        about = weights.about(data, NAME)
        spotter = cls(SpotterSize(**about["size"]), Alphabet(**about["alphabet"]))
        weights.load_into(spotter, data)
        box, text, spotter.lexicon_threshold = about["thresholds"]
        spotter.thresholds, spotter.has_character_map = (box, text), about["character_map"]
        return spotter.eval()
