"""BERT layers that can also go on from the keys and values of earlier positions."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

DROPOUT = 0.1

# cuDNN's attention compiles a kernel for each new shape, and batches differ in length.
torch.backends.cuda.enable_cudnn_sdp(False)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, attention_dropout: float) -> None:
        super().__init__()
        self.heads, self.attention_dropout = heads, attention_dropout
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        self.attention_norm, self.feed_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(DROPOUT)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)
                nn.init.zeros_(layer.bias)

    def forward(
        self, x: Tensor, visible: Tensor, memory: Tensor | None = None, at: int = 0
    ) -> tuple[Tensor, Tensor]:
        """
        Args:
            x: (N, L, width) new positions.
            visible: (N, L or 1, M) what each of them may attend to. Without `memory`, M is L.
            memory: (2, N, heads, M, head width) keys and values. Theirs are written in from `at`.

        Returns:
            The new positions' outputs, and the keys and values.
        """
        projected = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if memory is None:
            memory = projected[1:]
        else:
            memory[:, :, :, at : at + x.shape[1]] = projected[1:]
        dropout = self.attention_dropout * self.training
        attended = F.scaled_dot_product_attention(
            projected[0], memory[0], memory[1], visible[:, None], dropout
        )
        x = self.attention_norm(x + self.dropout(self.merge(attended.transpose(1, 2).flatten(2))))
        return self.feed_norm(x + self.dropout(self.feed(x))), memory
