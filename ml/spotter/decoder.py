"""The attention decoder, which reads a word from cells of features."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ml.spotter.alphabet import PADDING, START, STEPS


class Reading(NamedTuple):
    classes: Tensor  # (R, STEPS), the end symbol repeating
    probabilities: Tensor  # (R, STEPS, classes)
    scores: Tensor  # (R,) mean probability of a step, end symbol included
    states: Tensor  # (R, state) at the end symbol: PixelM4C's "last hidden" features

    def unless_bettered(self, classes: Tensor, probabilities: Tensor, scores: Tensor) -> "Reading":
        """With another branch's text where that scores higher; given as (R, steps), zero-padded."""
        end, short = self.probabilities.shape[2] - 1, STEPS - classes.shape[1]
        classes = F.pad(classes, (0, short))
        probabilities = F.pad(probabilities, (0, 1, 0, short))
        better = (scores > self.scores)[:, None]
        return self._replace(
            classes=torch.where(better, classes.masked_fill(classes == 0, end), self.classes),
            probabilities=torch.where(better[:, None], probabilities, self.probabilities),
        )


def mean_probability(classes: Tensor, probabilities: Tensor, counted: Tensor) -> Tensor:
    chosen = probabilities.gather(2, classes[:, :, None])[:, :, 0]
    return (chosen * counted).sum(1) / counted.sum(1).clamp(min=1)


class AttentionDecoder(nn.Module):
    """Cells are (R, cells, width). The last of the `classes` is the end symbol."""

    def __init__(self, width: int, state: int, classes: int) -> None:
        super().__init__()
        # W[h; cell] in two halves, so that the cells' half is computed once and not at every step.
        self.cell_key = nn.Linear(width, state)
        self.state_key = nn.Linear(state, state, bias=False)
        self.energy = nn.Linear(state, 1, bias=False)
        self.embedding = nn.Sequential(nn.Embedding(classes, classes), nn.Linear(classes, state))
        self.gru = nn.GRUCell(state + width, state)
        self.out = nn.Linear(state, classes)

    def _step(self, cells: Tensor, keys: Tensor, previous: Tensor, state: Tensor) -> Tensor:
        """The next (R, beams, state), given that and the previous symbols' embeddings."""
        energy = self.energy((keys[:, None] + self.state_key(state)[:, :, None]).tanh())
        context = energy.squeeze(3).softmax(2) @ cells
        inputs = torch.cat([previous, context], dim=2)
        following: Tensor = self.gru(inputs.flatten(0, 1), state.flatten(0, 1))
        return following.view_as(state)

    def _forced(self, cells: Tensor, targets: Tensor) -> Tensor:
        """The (R, steps, state) states, given the (R, steps) true classes with PADDING."""
        keys = self.cell_key(cells)
        previous = self.embedding(F.pad(targets[:, :-1].clamp(min=0), (1, 0), value=START))
        states = [torch.zeros(len(cells), 1, self.gru.hidden_size, device=cells.device)]
        for symbol in previous.split(1, dim=1):
            states.append(self._step(cells, keys, symbol, states[-1]))
        return torch.cat(states[1:], dim=1)

    def last_states(self, cells: Tensor, targets: Tensor) -> Tensor:
        states = self._forced(cells, targets)
        return states[torch.arange(len(states)), (targets != PADDING).sum(1) - 1].float()

    def loss(self, cells: Tensor, targets: Tensor) -> Tensor:
        """Teacher-forced, summed over steps: (R,)."""
        logits = self.out(self._forced(cells, targets)).float().transpose(1, 2)
        return F.cross_entropy(logits, targets, ignore_index=PADDING, reduction="none").sum(1)

    def read(self, cells: Tensor, beams: int) -> Reading:
        best, end = self._search(cells, beams), self.out.out_features - 1
        counted = F.pad(best != end, (1, 0), value=True)[:, :-1]
        states = self._forced(cells, best).float()
        probabilities = self.out(states).float().softmax(2)
        short = STEPS - best.shape[1]
        return Reading(
            F.pad(best, (0, short), value=end),
            F.pad(probabilities, (0, 0, 0, short)),
            mean_probability(best, probabilities, counted),
            states[torch.arange(len(best)), counted.sum(1) - 1],
        )

    def _search(self, cells: Tensor, beams: int) -> Tensor:
        """Beam search, ranked by the plain product of probabilities."""
        keys = self.cell_key(cells)
        count, classes, end = len(cells), self.out.out_features, self.out.out_features - 1
        rows = torch.arange(count, device=cells.device)[:, None]
        state = torch.zeros(count, beams, self.gru.hidden_size, device=cells.device)
        spelt = torch.full((count, beams, 1), START, device=cells.device)
        total = torch.zeros(count, beams, device=cells.device)
        total[:, 1:] = -torch.inf  # the beams start alike, so one is enough
        stay = F.pad(torch.full((end,), -torch.inf, device=cells.device), (0, 1))
        for step in range(STEPS):
            done = spelt[:, :, -1] == end
            # Totals only fall, so a finished beam that leads has won. Asking stalls a GPU.
            if step % 4 == 3 and done[:, 0].all():
                break
            state = self._step(cells, keys, self.embedding(spelt[:, :, -1]), state)
            likelihood = self.out(state).float().log_softmax(2)
            likelihood[:, :, START] = -torch.inf
            likelihood = torch.where(done[:, :, None], stay, likelihood)
            total, choice = (total[:, :, None] + likelihood).flatten(1).topk(beams)
            parent, symbol = choice // classes, choice % classes
            state = state[rows, parent]
            spelt = torch.cat([spelt[rows, parent], symbol[:, :, None]], dim=2)
        return spelt[:, 0, 1:]
