"""Connectionist temporal classification. Class 0 is the blank."""

import torch
import torch.nn.functional as F
from torch import Tensor


def loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Per word and character. A word with more characters than there are columns adds nothing.

    Args:
        logits: (N, T, classes).
        targets: (N, L); whatever is not above zero is left out.
    """
    wanted = targets > 0
    return F.ctc_loss(
        logits.float().log_softmax(2).transpose(0, 1),
        targets[wanted],
        torch.full((len(logits),), logits.shape[1]),
        wanted.sum(1),
        zero_infinity=True,
    )


def read(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Greedy decoding.

    Returns:
        (N, T) classes, moved to the front and followed by zeros, and the (N, T, classes)
        probabilities at the column where each is surest.
    """
    probabilities = logits.float().softmax(2)
    sureness, best = probabilities.max(2)
    starts = best != F.pad(best, (1, 0), value=-1)[:, :-1]
    runs = starts.cumsum(1)
    # Within a run of equal columns, the surest; the earliest on a tie.
    rivals = torch.where(runs[:, :, None] == runs[:, None], sureness[:, None], -1)
    columns = torch.arange(best.shape[1], device=best.device)
    kept = (rivals.argmax(2) == columns) & (best > 0)
    order = (~kept).argsort(dim=1, stable=True)
    rows = torch.arange(len(best), device=best.device)[:, None]
    return (best * kept)[rows, order], probabilities[rows, order]
