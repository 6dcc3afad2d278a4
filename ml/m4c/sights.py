"""What the frozen models see in each photo. Computed once, not at every training step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torchvision.ops import box_convert
from transformers import DetrForObjectDetection

from ml import device
from ml.data import Scene, Watcher
from ml.m4c.language import Language
from ml.m4c.presets import M4CPreset
from ml.spotter import trunk
from ml.spotter.model import LOWEST_BOX_SCORE, Spotter
from ml.spotter.spotting import final, spot
from textocr import geometry
from textocr.metrics.vqa import clean

DETECTOR = "facebook/detr-resnet-50"
OBJECT_FEATURES = 256


@dataclass(frozen=True)
class Sight:
    """Boxes are left, top, right, bottom, as fractions of the photo. Features are float16."""

    tokens: list[str]
    word_vectors: Tensor
    appearance: Tensor
    token_boxes: Tensor
    objects: Tensor  # (100, OBJECT_FEATURES)
    object_boxes: Tensor


def see(
    scenes: Sequence[Scene],
    spotter: Spotter,
    language: Language,
    preset: M4CPreset,
    watcher: Watcher,
) -> dict[str, Sight]:
    sights = {}
    spotted = spot(spotter, scenes, watcher, "Reading the photos")
    objects = _objects(scenes, preset.object_side, watcher)
    for scene, candidates, (features, boxes) in zip(scenes, spotted, objects, strict=True):
        # Doubtful words are kept: the model can ignore a token, but cannot copy a missing one.
        words = [s for s in final(candidates, (LOWEST_BOX_SCORE, 0.0)) if clean(s.word.text)]
        words = words[: preset.tokens]
        tokens = [clean(s.word.text) for s in words]
        bounds = torch.tensor([geometry.bounds(s.word.points) for s in words]).view(-1, 4)
        states = [s.appearance[None] for s in words] or [torch.empty(0, spotter.size.state)]
        sights[scene.key] = Sight(
            tokens,
            language.word_vectors(tokens).half(),
            torch.cat(states).half(),
            bounds / torch.tensor(scene.size * 2),
            features,
            boxes,
        )
    return sights


@torch.no_grad()
def _objects(
    scenes: Sequence[Scene], side: int, watcher: Watcher
) -> Iterator[tuple[Tensor, Tensor]]:
    detector = DetrForObjectDetection.from_pretrained(DETECTOR).to(device.DEVICE).eval()
    mean, deviation = device.send(torch.tensor([trunk.MEAN, trunk.DEVIATION]))

    def load(n: int) -> Tensor:
        # Rounded to the detector's stride, so that few distinct shapes occur.
        width, height = (s + -s % 32 for s in scenes[n].fitted(side, side * 5 // 3))
        return torch.from_numpy(scenes[n].pixels(width, height))

    for done, pixels in enumerate(device.prefetch(load, range(len(scenes))), start=1):
        with device.mixed_precision():
            out = detector(((device.send(pixels)[None] - mean) / deviation).permute(0, 3, 1, 2))
        watcher.progress("Finding objects", done, len(scenes))
        boxes = box_convert(out.pred_boxes[0].float(), "cxcywh", "xyxy")
        yield out.last_hidden_state[0].half().cpu(), boxes.cpu()
