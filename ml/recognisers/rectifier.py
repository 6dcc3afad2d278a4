"""The thin-plate spline that learns to straighten a crop."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ml.recognisers.features import HEIGHT, WIDTH, convolution

_PER_ROW = 10


class Rectifier(nn.Module):
    spline: Tensor

    def __init__(self, channels: int, *, level_start: bool) -> None:
        """The published start is a skewed view; `level_start` begins with the crop as it is."""
        super().__init__()
        a, b, c, d = (channels // n for n in (8, 4, 2, 1))
        self.localiser = nn.Sequential(
            *(convolution(1, a), nn.MaxPool2d(2), convolution(a, b), nn.MaxPool2d(2)),
            *(convolution(b, c), nn.MaxPool2d(2), convolution(c, d)),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(d, c), nn.ReLU(inplace=True)),
        )
        self.points = nn.Linear(c, 4 * _PER_ROW)
        x, slope = torch.linspace(-1, 1, _PER_ROW).repeat(2), torch.linspace(0, -1, _PER_ROW)
        anchors = torch.stack([x, torch.tensor([-1.0, 1.0]).repeat_interleave(_PER_ROW)], 1)
        skewed = torch.stack([x, torch.cat([slope, slope + 1])], 1)
        nn.init.zeros_(self.points.weight)
        self.points.bias.data.copy_((anchors if level_start else skewed).flatten())
        self.register_buffer("spline", _spline(anchors.double()).float(), persistent=False)

    def forward(self, crops: Tensor) -> Tensor:
        """(N, 1, HEIGHT, WIDTH), both ways."""
        seen = self.localiser(crops).float()
        with torch.autocast(crops.device.type, enabled=False):  # bfloat16 would jog the pixels
            grid = self.spline @ self.points(seen).view(len(crops), -1, 2)
            grid = grid.view(-1, HEIGHT, WIDTH, 2)
            return F.grid_sample(crops, grid, padding_mode="border", align_corners=True)


def _spline(anchors: Tensor) -> Tensor:
    """(pixels, anchors): where a pixel is sampled is linear in where the anchors go."""

    def basis(points: Tensor) -> Tensor:
        distance = torch.cdist(points, anchors)
        return torch.cat([F.pad(points, (1, 0), value=1), torch.xlogy(distance**2, distance)], 1)

    system = torch.cat([basis(anchors), F.pad(basis(anchors)[:, :3].T, (3, 0))])
    x, y = ((torch.arange(side).double() * 2 + 1) / side - 1 for side in (WIDTH, HEIGHT))
    pixels = torch.stack(torch.meshgrid(x, y, indexing="xy"), 2).flatten(0, 1)
    return basis(pixels) @ system.inverse()[:, : len(anchors)]
