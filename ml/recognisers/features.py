"""From a grey crop to a row of column features, with or without their context."""

import torch.nn.functional as F
from torch import Tensor, nn

SIZE = WIDTH, HEIGHT = 100, 32  # of a crop


def convolution(
    inputs: int, outputs: int, *, normed: bool = True, **shape: object
) -> nn.Sequential:
    """With its ReLU; 3x3 and padded unless `shape` says otherwise."""
    shape = {"kernel_size": 3, "padding": 1} | shape
    layer = nn.Conv2d(inputs, outputs, bias=not normed, **shape)  # type: ignore[arg-type]
    nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(layer, *[nn.BatchNorm2d(outputs)] * normed, nn.ReLU(inplace=True))


def vgg(channels: int, *, normed: bool) -> nn.Sequential:
    """24 columns. The published network has BatchNorm in two layers; `normed` puts it in all."""
    a, b, c, d = (channels // n for n in (8, 4, 2, 1))
    return nn.Sequential(
        convolution(1, a, normed=False),
        nn.MaxPool2d(2),
        convolution(a, b, normed=normed),
        nn.MaxPool2d(2),
        convolution(b, c, normed=normed),
        convolution(c, c, normed=normed),
        nn.MaxPool2d((2, 1)),
        convolution(c, d),
        convolution(d, d),
        nn.MaxPool2d((2, 1)),
        convolution(d, d, normed=normed, kernel_size=2, padding=0),
    )


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layers = convolution(inputs, outputs) + convolution(outputs, outputs)[:-1]
        self.shortcut: nn.Module = nn.Sequential()
        if inputs != outputs:
            self.shortcut = convolution(inputs, outputs, kernel_size=1, padding=0)[:-1]

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.layers(x) + self.shortcut(x))


def resnet(channels: int, blocks: tuple[int, int, int, int]) -> nn.Sequential:
    """26 columns."""
    a, b, c, d, e = (channels // n for n in (16, 8, 4, 2, 1))

    def stage(inputs: int, outputs: int, count: int) -> list[nn.Module]:
        return [_Block(outputs if n else inputs, outputs) for n in range(count)]

    return nn.Sequential(
        convolution(1, a),
        convolution(a, b),
        nn.MaxPool2d(2),
        *stage(b, c, blocks[0]),
        convolution(c, c),
        nn.MaxPool2d(2),
        *stage(c, d, blocks[1]),
        convolution(d, d),
        nn.MaxPool2d(2, stride=(2, 1), padding=(0, 1)),
        *stage(d, e, blocks[2]),
        convolution(e, e),
        *stage(e, e, blocks[3]),
        convolution(e, e, kernel_size=2, stride=(2, 1), padding=(0, 1)),
        convolution(e, e, kernel_size=2, padding=0),
    )


class Context(nn.Module):
    """A bidirectional LSTM and a projection: (N, T, inputs) to (N, T, hidden)."""

    def __init__(self, inputs: int, hidden: int, *, residual: bool = False) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True, bidirectional=True)
        self.out = nn.Linear(2 * hidden, hidden)
        # With it the convolutions learn from the first step, not only once the LSTM has.
        self.shortcut = nn.Linear(inputs, hidden, bias=False) if residual else None

    def forward(self, columns: Tensor) -> Tensor:
        out: Tensor = self.out(self.lstm(columns)[0])
        return out + self.shortcut(columns) if self.shortcut else out


def standardised(crops: Tensor) -> Tensor:
    """(N, H, W) grey levels, each crop brought to one mean and one contrast."""
    deviation, mean = crops.float().std((1, 2), keepdim=True), crops.float().mean((1, 2), True)
    return (crops - mean) / (deviation + 4)
