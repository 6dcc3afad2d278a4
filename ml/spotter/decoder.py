"""The spatial attention decoder, which reads a word from its masked features."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ml.spotter.alphabet import START, STEPS

PADDING = -100
_ROWS, _COLUMNS = 8, 32


class Reading(NamedTuple):
    classes: Tensor  # (R, STEPS), the end symbol repeating
    scores: Tensor  # (R,) mean probability of a step, end symbol included
    states: Tensor  # (R, state) at the end symbol: PixelM4C's "last hidden" features


class AttentionDecoder(nn.Module):
    """The last of the `classes` is the end symbol."""

    def __init__(self, channels: int, state: int, classes: int) -> None:
        super().__init__()
        cell = channels + _COLUMNS + _ROWS
        self.encoder = nn.Conv2d(channels, channels, 3, padding=1)
        self.column_code = nn.Parameter(torch.eye(_COLUMNS))
        self.row_code = nn.Parameter(torch.eye(_ROWS))
        # W[h; cell] in two halves, so that the cells' half is computed once and not at every step.
        self.cell_key = nn.Linear(cell, state)
        self.state_key = nn.Linear(state, state, bias=False)
        self.energy = nn.Linear(state, 1, bias=False)
        self.embedding = nn.Sequential(nn.Embedding(classes, classes), nn.Linear(classes, state))
        self.gru = nn.GRUCell(state + cell, state)
        self.out = nn.Linear(state, classes)

    def _encode(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(R, C, 64, 64) features to (R, 256, cell) cells and their (R, 256, state) keys."""
        # A bilinear resize from 64 rows to 16 is exactly the mean of these two.
        strip = (features[:, :, 1::4] + features[:, :, 2::4]) / 2
        grid = F.max_pool2d(self.encoder(strip).relu(), 2).flatten(2).transpose(1, 2)
        codes = [self.column_code.repeat(_ROWS, 1), self.row_code.repeat_interleave(_COLUMNS, 0)]
        cells = torch.cat([grid, torch.cat(codes, 1).to(grid).expand(len(grid), -1, -1)], dim=2)
        return cells, self.cell_key(cells)

    def _step(self, cells: Tensor, keys: Tensor, previous: Tensor, state: Tensor) -> Tensor:
        """The next (R, beams, state), given that and the previous symbols' embeddings."""
        energy = self.energy((keys[:, None] + self.state_key(state)[:, :, None]).tanh())
        context = energy.squeeze(3).softmax(2) @ cells
        inputs = torch.cat([previous, context], dim=2)
        following: Tensor = self.gru(inputs.flatten(0, 1), state.flatten(0, 1))
        return following.view_as(state)

    def _forced(self, features: Tensor, targets: Tensor) -> Tensor:
        """The (R, steps, state) states, given the (R, steps) true classes with PADDING."""
        cells, keys = self._encode(features)
        previous = self.embedding(F.pad(targets[:, :-1].clamp(min=0), (1, 0), value=START))
        states = [torch.zeros(len(cells), 1, self.gru.hidden_size, device=cells.device)]
        for symbol in previous.split(1, dim=1):
            states.append(self._step(cells, keys, symbol, states[-1]))
        return torch.cat(states[1:], dim=1)

    def last_states(self, features: Tensor, targets: Tensor) -> Tensor:
        lengths = (targets != PADDING).sum(1)
        states = self._forced(features, targets[:, : int(lengths.max())])
        return states[torch.arange(len(states)), lengths - 1]

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """Teacher-forced, summed over steps: (R,)."""
        logits = self.out(self._forced(features, targets)).float().transpose(1, 2)
        return F.cross_entropy(logits, targets, ignore_index=PADDING, reduction="none").sum(1)

    def read(self, features: Tensor, beams: int) -> Reading:
        """Beam search, ranked by the plain product of probabilities."""
        cells, keys = self._encode(features)
        count, classes, end = len(cells), self.out.out_features, self.out.out_features - 1
        rows = torch.arange(count, device=cells.device)[:, None]
        state = torch.zeros(count, beams, self.gru.hidden_size, device=cells.device)
        spelt = torch.full((count, beams, 1), START, device=cells.device)
        total, sums, lengths = torch.zeros(3, count, beams, device=cells.device)
        total[:, 1:] = -torch.inf  # the beams start alike, so one is enough
        stay = F.pad(torch.full((end,), -torch.inf, device=cells.device), (0, 1))
        for step in range(STEPS):
            done = spelt[:, :, -1] == end
            # Totals only fall, so a finished beam that leads has won. Asking stalls a GPU.
            if step % 4 == 3 and done[:, 0].all():
                break
            following = self._step(cells, keys, self.embedding(spelt[:, :, -1]), state)
            state = torch.where(done[:, :, None], state, following)
            likelihood = self.out(state).float().log_softmax(2)
            likelihood[:, :, START] = -torch.inf
            likelihood = torch.where(done[:, :, None], stay, likelihood)
            total, choice = (total[:, :, None] + likelihood).flatten(1).topk(beams)
            parent, symbol = choice // classes, choice % classes
            live = ~done[rows, parent]
            sums = sums[rows, parent] + live * likelihood[rows, parent, symbol].exp()
            lengths = lengths[rows, parent] + live
            state = state[rows, parent]
            spelt = torch.cat([spelt[rows, parent], symbol[:, :, None]], dim=2)
        best = F.pad(spelt[:, 0, 1:], (0, STEPS + 1 - spelt.shape[2]), value=end)
        return Reading(best, sums[:, 0] / lengths[:, 0], state[:, 0].float())
