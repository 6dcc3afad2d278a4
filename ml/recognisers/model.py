"""A rectifier, features, context and an output, each as the model's name decides."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from ml import device, weights
from ml.presets import RecogniserSize
from ml.recognisers import ctc, features
from ml.recognisers.attention import END, Attention
from ml.recognisers.rectifier import Rectifier
from textocr.metrics.words import ALPHANUMERIC, fold

LONGEST = 25  # characters


class Stages(NamedTuple):
    rectifier: bool
    resnet: bool  # or else VGG
    context: bool
    attention: bool  # or else CTC


STAGES = {
    "crnn": Stages(rectifier=False, resnet=False, context=True, attention=False),
    "rosetta": Stages(rectifier=False, resnet=True, context=False, attention=False),
    "starnet": Stages(rectifier=True, resnet=True, context=True, attention=False),
    "attn": Stages(rectifier=True, resnet=True, context=True, attention=True),
}


class Batch(NamedTuple):
    crops: Tensor  # (N, HEIGHT, WIDTH) uint8
    texts: Sequence[str]


class Recogniser(nn.Module):
    def __init__(self, name: str, size: RecogniserSize) -> None:
        super().__init__()
        self.name, self.size, stages = name, size, STAGES[name]
        quick = size.quick_start
        self.rectifier = nn.Sequential()
        if stages.rectifier:
            self.rectifier.append(Rectifier(size.localiser, level_start=quick))
        self.features = (
            features.resnet(size.channels, size.blocks)
            if stages.resnet
            else features.vgg(size.channels, normed=quick)
        )
        widths = (size.channels, size.hidden) if stages.context else ()
        self.context = nn.Sequential(
            *(features.Context(inputs, size.hidden, residual=quick) for inputs in widths)
        )
        width, classes = size.hidden if stages.context else size.channels, len(ALPHANUMERIC) + 1
        self.attention = Attention(width, classes + 1) if stages.attention else None
        # Beside attention it only trains: it teaches the columns far sooner than attention does.
        self.ctc = nn.Linear(width, classes) if quick or not stages.attention else None
        self.to(device.DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _columns(self, crops: Tensor) -> Tensor:
        crops = device.send(crops)
        x = features.standardised(crops) if self.size.quick_start else crops / 127.5 - 1
        columns: Tensor = self.context(self.features(self.rectifier(x[:, None]))[:, :, 0].mT)
        return columns

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        rows = [[ALPHANUMERIC.index(c) + 1 for c in fold(text)[:LONGEST]] for text in batch.texts]
        steps = max(map(len, rows)) + 1
        columns, losses = self._columns(batch.crops), {}
        if self.ctc:
            targets = torch.tensor([row + [0] * (steps - len(row)) for row in rows])
            losses["ctc"] = ctc.loss(self.ctc(columns), targets)
        if self.attention:
            ended = [[c + 1 for c in row] + [END] + [0] * (steps - 1 - len(row)) for row in rows]
            losses["attention"] = self.attention.loss(columns, device.send(torch.tensor(ended)))
        return losses

    @torch.no_grad()
    def read(self, crops: Tensor) -> list[str]:
        with device.mixed_precision():
            columns = self._columns(crops)
            if self.attention:
                classes = self.attention.read(columns, LONGEST + 1) - 1
            else:
                assert self.ctc
                classes = ctc.read(self.ctc(columns))[0]
        return ["".join(ALPHANUMERIC[c - 1] for c in row if c > 0) for row in classes.tolist()]

    def dump(self) -> bytes:
        return weights.dump(self.state_dict(), {"model": self.name, "size": asdict(self.size)})

    @classmethod
    def parse(cls, data: bytes, name: str) -> Self:
        recogniser = cls(name, RecogniserSize(**weights.about(data, name)["size"]))
        weights.load_into(recogniser, data)
        return recogniser.eval()
