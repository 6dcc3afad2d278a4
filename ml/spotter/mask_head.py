"""A word's shape and, in the published model, its text, from its hard-masked features."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ml import device
from ml.spotter import characters
from ml.spotter.alphabet import trimmed
from ml.spotter.decoder import AttentionDecoder, Reading, mean_probability
from ml.spotter.regions import Regions

SEQUENCE_WEIGHT = 0.2
_POOL = 32
_ROWS, _COLUMNS = 8, 32
_AT_ONCE = 256 if device.ON_GPU else 32


class MaskHead(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for _ in range(4):
            self.layers.extend([nn.Conv2d(channels, channels, 3, padding=1), nn.ReLU(inplace=True)])
        self.upsample = nn.ConvTranspose2d(channels, channels, 2, stride=2)
        self.instance = nn.Conv2d(channels, 1, 1)
        _initialise(*list(self.layers)[::2], self.upsample)
        # Masked-out cells see only this bias, and they are almost never part of the word.
        nn.init.constant_(self.instance.get_parameter("bias"), -3)

    def forward(self, fused: Tensor, regions: Regions) -> Tensor:
        """(R, C, 64, 64) features."""
        x = self.layers(regions.pool(fused, _POOL).contiguous(memory_format=torch.channels_last))
        features: Tensor = self.upsample(x * regions.masks(_POOL).to(x.dtype))
        return features.relu()

    def masks(self, features: Tensor) -> Tensor:
        """(R, 64, 64) probabilities."""
        return torch.sigmoid(self.instance(features)[:, 0].float())

    def loss(self, features: Tensor, regions: Regions, polygons: Tensor) -> Tensor:
        """(R,), given the (R, K, 2) outline of each region's true word."""
        wanted = Regions(regions.images, regions.boxes, polygons).masks(2 * _POOL)
        logits = self.instance(features).float()
        return F.binary_cross_entropy_with_logits(logits, wanted, reduction="none").mean((1, 2, 3))


class FeatureReader(nn.Module):
    """The mask head's two reading branches: the character map and the spatial attention decoder."""

    def __init__(self, channels: int, state: int, classes: int) -> None:
        super().__init__()
        self.character_map = nn.Conv2d(channels, classes - 1, 1)
        self.encoder = nn.Conv2d(channels, channels, 3, padding=1)
        self.column_code = nn.Parameter(torch.eye(_COLUMNS))
        self.row_code = nn.Parameter(torch.eye(_ROWS))
        self.decoder = AttentionDecoder(channels + _COLUMNS + _ROWS, state, classes)
        _initialise(self.encoder)

    def cells(self, features: Tensor) -> Tensor:
        # A bilinear resize from 64 rows to 16 is exactly the mean of these two.
        strip = (features[:, :, 1::4] + features[:, :, 2::4]) / 2
        grid = F.max_pool2d(self.encoder(strip).relu(), 2).flatten(2).transpose(1, 2)
        codes = [self.column_code.repeat(_ROWS, 1), self.row_code.repeat_interleave(_COLUMNS, 0)]
        return torch.cat([grid, torch.cat(codes, 1).to(grid).expand(len(grid), -1, -1)], dim=2)

    def text_loss(self, features: Tensor, texts: Tensor) -> Tensor:
        """(R,)."""
        targets = device.send(trimmed(texts))
        return SEQUENCE_WEIGHT * self.decoder.loss(self.cells(features), targets)

    def character_loss(
        self, features: Tensor, regions: Regions, corners: Tensor, texts: Tensor
    ) -> Tensor:
        wanted = characters.targets(regions, corners, texts, 2 * _POOL)
        return characters.loss(self.character_map(features), wanted)

    def read(self, features: Tensor, beams: int, *, with_map: bool) -> tuple[Reading, Tensor]:
        """The better branch's text with the decoder's score, and the character map's score."""
        reading = self.decoder.read(self.cells(features), beams)
        if not with_map:
            return reading, torch.ones_like(reading.scores)
        classes, probabilities = characters.read(self.character_map(features))
        scores = mean_probability(classes, probabilities, classes > 0)
        return reading.unless_bettered(classes, probabilities, scores), scores


def _initialise(*layers: nn.Module) -> None:
    for layer in layers:
        nn.init.kaiming_normal_(layer.get_parameter("weight"), mode="fan_out")
        nn.init.zeros_(layer.get_parameter("bias"))


def padded(count: int) -> Tensor:
    """0...count-1, the last repeated: convolution libraries plan afresh for every new shape."""
    multiple = 32 if device.ON_GPU else 2
    return torch.arange(count + -count % multiple).clamp(max=count - 1)


def in_parts(count: int) -> tuple[Tensor, ...]:
    """Those rows, few enough at a time for any number of words to fit in memory."""
    return tuple(padded(count).split(_AT_ONCE))
