"""Object features, from a pretrained DETR."""

import os
from functools import cached_property
from typing import Any

import torch
from torchvision.ops import box_convert, roi_align
from transformers import DetrConfig, DetrForObjectDetection

from ml import device
from ml.data import Scene
from ml.m4c.cache import Seen
from textocr import geometry

_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # ImageNet's
_STRIDE = 32


def detector_configured() -> str:
    """A name on the hub, or a folder."""
    return os.environ.get("TEXTOCR_OBJECT_DETECTOR") or "facebook/detr-resnet-50"


class Detector:
    def __init__(self, name: str, side: int) -> None:
        self.recipe = f"{name} at {side}"
        self.width: int = DetrConfig.from_pretrained(name).d_model
        self._name, self._side = name, side

    @cached_property
    def _network(self) -> Any:
        # Building it draws random numbers, and training must not depend on whether it was needed.
        with torch.random.fork_rng(devices=[]):
            return DetrForObjectDetection.from_pretrained(self._name).to(device.DEVICE).eval()

    def _shape(self, scene: Scene) -> tuple[int, int]:
        """Square, or 3:2 either way up. So few shapes let photos share a batch on a GPU."""
        short, long = self._side, round(self._side * 1.5 / _STRIDE) * _STRIDE
        return long if scene.aspect > 1.2 else short, long if scene.aspect < 1 / 1.2 else short

    def look(self, scenes: list[Scene]) -> list[Seen]:
        """`objects`, surest first, each its box and features; and `detector`, under each word."""
        seen: dict[int, Seen] = {}
        for shape in {self._shape(scene) for scene in scenes}:
            alike = [n for n, scene in enumerate(scenes) if self._shape(scene) == shape]
            seen.update(zip(alike, self._look([scenes[n] for n in alike], shape), strict=True))
        return [seen[n] for n in range(len(scenes))]

    @torch.no_grad()
    def _look(self, scenes: list[Scene], shape: tuple[int, int]) -> list[Seen]:
        pixels = list(device.prefetch(lambda n: scenes[n].pixels(*shape), range(len(scenes))))
        pictures = device.send(torch.stack(list(map(torch.from_numpy, pixels))))
        mean, deviation = device.send(torch.tensor([_MEAN, _DEVIATION]))
        with device.mixed_precision():
            out = self._network(((pictures - mean) / deviation).permute(0, 3, 1, 2))
        boxes = box_convert(out.pred_boxes.float(), "cxcywh", "xyxy")
        order = out.logits.softmax(2)[:, :, -1:].argsort(1)  # the last class is "no object"
        objects = torch.cat([boxes, out.last_hidden_state], 2).take_along_dim(order, 1).half().cpu()
        cells = shape[0] // _STRIDE, shape[1] // _STRIDE
        maps = out.encoder_last_hidden_state.float().mT.unflatten(2, cells[::-1]).cpu()
        seen = []
        for scene, found, grid in zip(scenes, objects, maps, strict=True):
            bounds = torch.tensor([geometry.bounds(word.points) for word in scene.words]).view(
                -1, 4
            )
            regions = bounds / torch.tensor(scene.size * 2) * torch.tensor(cells * 2)
            under = roi_align(grid[None], [regions], 1, sampling_ratio=2, aligned=True).flatten(1)
            seen.append(Seen([], {"objects": found.clone(), "detector": under.half()}))
        return seen
