"""Reads each word from its pixels, cut out straight, for presets too short to learn the other way.

The published branches see a word only through the trunk, so a short training shows them few. This
one learns from many generated strips at every step, for about 2 ms each on a CPU core.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ml import device
from ml.recognisers import ctc, features
from ml.spotter.alphabet import trimmed
from ml.spotter.decoder import AttentionDecoder, Reading
from ml.spotter.mask_head import SEQUENCE_WEIGHT, in_parts

_COLUMNS = 24
_UPRIGHT = 0.25  # how much better a level word must read upside down to be taken so


class StripReader(nn.Module):
    def __init__(self, channels: int, state: int, classes: int) -> None:
        super().__init__()
        self.features = features.vgg(channels, normed=True)
        self.context = features.Context(channels, state, residual=True)
        self.ctc = nn.Linear(state, classes - 1)  # only trains: it teaches the columns much sooner
        self.column_code = nn.Parameter(torch.randn(_COLUMNS, state) / 4)
        self.decoder = AttentionDecoder(state, state, classes)

    def cells(self, strips: Tensor) -> Tensor:
        grey = features.standardised(device.send(strips))
        columns: Tensor = self.context(self.features(grey[:, None])[:, :, 0].mT)
        return columns + self.column_code.to(columns.dtype)

    def losses(self, strips: Tensor, texts: Tensor) -> dict[str, Tensor]:
        cells, texts = self.cells(strips), trimmed(texts)
        return {
            "ctc": ctc.loss(self.ctc(cells), texts.masked_fill(texts == self.ctc.out_features, 0)),
            "text": SEQUENCE_WEIGHT * self.decoder.loss(cells, device.send(texts)).mean(),
        }

    def read(
        self, strips: Tensor, angles: NDArray[np.floating], beams: int
    ) -> tuple[Reading, NDArray[np.bool_]]:
        """The reading of each strip, on the CPU, and whether it was upside down."""
        both = torch.cat([strips, strips.flip(1, 2)])
        parts = [self.decoder.read(self.cells(both[rows]), beams) for rows in in_parts(len(both))]
        reading = Reading(*(torch.cat(part).cpu() for part in zip(*parts, strict=True)))
        upright, inverted = reading.scores[: len(both)].view(2, -1).numpy()
        turned = inverted > upright + _UPRIGHT * np.cos(angles)
        rows = np.arange(len(strips)) + len(strips) * turned
        return Reading(*(part[rows] for part in reading)), turned
