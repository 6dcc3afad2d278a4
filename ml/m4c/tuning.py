"""PixelM4C with its spotter still learning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor, nn

from ml import device
from ml.m4c.batches import Batch
from ml.m4c.model import PixelM4C
from ml.m4c.presets import Looks
from ml.m4c.sights import Sight
from ml.spotter.model import Spotter
from ml.spotter.spotting import describe


class Tuned(nn.Module):
    """The tokens stay those that were first read, as no gradient passes through a choice of
    outline or letter. Their appearance is computed anew, and the answers' loss flows back by it.
    """

    def __init__(self, answerer: PixelM4C, spotter: Spotter, looks: Looks) -> None:
        super().__init__()
        self.answerer, self.spotter, self._looks = answerer, spotter, looks

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.spotter.eval()  # a few photos' statistics would undo its batch normalisation
        return self

    def _appearances(self, sights: Sequence[Sight]) -> dict[int, Tensor]:
        """By position, for those that have a photo."""
        photos = ((n, sight.subject.photo, sight.words) for n, sight in enumerate(sights))
        scenes = {n: replace(photo, words=words) for n, photo, words in photos if photo}
        described = zip(scenes, describe(self.spotter, [*scenes.values()]), strict=True)
        return {n: one.fc7 if self._looks == "fc7" else one.hidden for n, one in described}

    @torch.no_grad()
    def seen_again(self, sight: Sight) -> Sight:
        """Through the spotter as it is now."""
        if (rows := self._appearances([sight]).get(0)) is None:
            return sight
        return replace(sight, appearance=rows.half().cpu().numpy())

    def forward(self, given: tuple[Batch, Sequence[Sight]]) -> dict[str, Tensor]:
        batch, sights = given
        appearance = torch.zeros(batch.inputs.appearance.shape, device=device.DEVICE)
        for n, rows in self._appearances(sights).items():
            appearance[n, : len(rows)] = rows
        inputs = batch.inputs._replace(appearance=appearance)
        losses: dict[str, Tensor] = self.answerer(batch._replace(inputs=inputs))
        return losses
