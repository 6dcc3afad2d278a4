"""The attention decoder over a row of columns. Class 0 starts and pads, and 1 ends."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

END = 1

type _State = tuple[Tensor, Tensor]


class Attention(nn.Module):
    def __init__(self, hidden: int, classes: int) -> None:
        super().__init__()
        self.column_key = nn.Linear(hidden, hidden, bias=False)
        self.state_key = nn.Linear(hidden, hidden)
        self.energy = nn.Linear(hidden, 1, bias=False)
        self.cell = nn.LSTMCell(hidden + classes, hidden)
        self.out = nn.Linear(hidden, classes)

    def _start(self, columns: Tensor) -> tuple[Tensor, Tensor, _State]:
        """The columns' keys, the first symbols, and the first state."""
        zeros = torch.zeros(len(columns), self.cell.hidden_size, device=columns.device)
        return self.column_key(columns), zeros[:, 0].long(), (zeros, zeros)

    def _step(self, columns: Tensor, keys: Tensor, previous: Tensor, state: _State) -> _State:
        weights = self.energy((keys + self.state_key(state[0])[:, None]).tanh()).softmax(1)
        inputs = [(weights * columns).sum(1), F.one_hot(previous, self.out.out_features)]
        following: _State = self.cell(torch.cat(inputs, 1).float(), state)
        return following

    def loss(self, columns: Tensor, targets: Tensor) -> Tensor:
        """Teacher-forced. `targets` is (N, steps), with the end symbol and padding."""
        keys, previous, state = self._start(columns)
        states = []
        for symbol in targets.unbind(1):
            state, previous = self._step(columns, keys, previous, state), symbol
            states.append(state[0])
        logits = self.out(torch.stack(states, 1)).float()
        return F.cross_entropy(logits.transpose(1, 2), targets, ignore_index=0)

    def read(self, columns: Tensor, steps: int) -> Tensor:
        """Greedily: (N, steps) classes, zero from the end on."""
        keys, previous, state = self._start(columns)
        chosen = []
        for _ in range(steps):
            state = self._step(columns, keys, previous, state)
            previous = self.out(state[0]).argmax(1)
            chosen.append(previous)
        classes = torch.stack(chosen, 1)
        return classes * ((classes == END).cumsum(1) == 0)
