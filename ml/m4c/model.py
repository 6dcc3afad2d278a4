"""The multimodal transformer and its pointer network."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ml import device
from ml.m4c import layout
from ml.m4c.answers import BEGIN, END, PAD, UNKNOWN
from ml.m4c.batches import Batch, Inputs
from ml.m4c.language import Language
from ml.m4c.presets import M4CSize
from ml.m4c.transformer import DROPOUT, Layer

_MASKED = -10000.0
_RELATED = 32
_POINTER_PRIOR = -3.0  # the logit of one token in twenty


@dataclass(frozen=True)
class Widths:
    """What the data decides about the network."""

    appearance: int  # 0 where there are no photos, or nothing to look at them with
    objects: int
    words: int
    steps: int


class Embedded(NamedTuple):
    sequence: Tensor  # (N, L, width) question, objects and tokens
    mask: Tensor  # (N, L)
    tokens: slice  # where in L they lie
    frames: Tensor  # (N, T, layout.FRAME)


class _Located(nn.Module):
    """Embeds things that have features and a box."""

    def __init__(self, features: int, width: int, gain: float) -> None:
        super().__init__()
        norms = nn.LayerNorm(width), nn.LayerNorm(width)
        for norm in norms:
            nn.init.constant_(norm.weight, gain)
        self.features = nn.Sequential(nn.Linear(features, width), norms[0])
        self.box = nn.Sequential(nn.Linear(4, width), norms[1])

    def forward(self, features: Tensor, boxes: Tensor) -> Tensor:
        return F.dropout(self.features(features) + self.box(boxes), DROPOUT, self.training)


def _two_layers(features: int, hidden: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(features, hidden), nn.GELU(), nn.Linear(hidden, width))


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    """(N, K, width) of an (N, T, width) table."""
    return table.take_along_dim(indices[:, :, None], dim=1)


class PixelM4C(nn.Module):
    def __init__(self, size: M4CSize, widths: Widths, language: Language) -> None:
        super().__init__()
        self.size, self.widths, width = size, widths, size.width
        self.question = language.encoder.requires_grad_(not size.few_examples)
        self.narrow = nn.Identity() if language.width == width else nn.Linear(language.width, width)
        gain = 0.3 if size.few_examples else 1.0  # there, layout is a surer guide than features
        if widths.objects:
            self.object_fc7 = nn.Linear(widths.objects, widths.objects)
            self.objects = _Located(widths.objects, width, gain)
        self.tokens = _Located(language.token_width + widths.appearance, width, gain)
        self.layers = nn.ModuleList(
            Layer(width, size.heads, 0 if size.few_examples else DROPOUT)
            for _ in range(size.layers)
        )
        self.step_code, self.kind_code = nn.Embedding(widths.steps, width), nn.Embedding(2, width)
        self.word_norm, self.token_norm, self.code_norm = (nn.LayerNorm(width) for _ in range(3))
        self.classifier = nn.Linear(width, widths.words)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        if size.few_examples:
            hints = layout.TRAITS + layout.MENTION + layout.RELATION
            self.hints = nn.Sequential(_two_layers(hints, 2 * width, width), nn.LayerNorm(width))
            self.related = _two_layers(layout.RELATION, 2 * _RELATED, _RELATED)
            self.related_query = nn.Linear(width, _RELATED)
            # It starts out knowing that few words are right.
            nn.init.constant_(self.classifier.bias, -math.log(widths.words) - 2)
        self.to(device.DEVICE)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.question.train(mode and not self.size.few_examples)
        return self

    def embed(self, inputs: Inputs) -> Embedded:
        inputs = Inputs(*map(device.send, inputs))
        asked = inputs.pieces != 0
        parts = [self.narrow(self.question(inputs.pieces, attention_mask=asked).last_hidden_state)]
        masks = [asked]
        if self.widths.objects:
            objects = F.normalize(self.object_fc7(inputs.objects.float()).relu(), dim=2)
            parts.append(self.objects(objects, inputs.object_boxes))
            masks.append(inputs.object_mask)
        features = [inputs.texts.float(), F.normalize(inputs.appearance.float(), dim=2)]
        tokens = self.tokens(torch.cat(features, dim=2), inputs.token_boxes)
        if self.size.few_examples:
            named, which = inputs.hints[:, :, layout.TRAITS + 1].max(dim=1, keepdim=True)
            around = layout.relation(_rows(inputs.frames, which), inputs.frames) * named[:, :, None]
            tokens = tokens + self.hints(torch.cat([inputs.hints, around], dim=2))
        sequence, mask = torch.cat([*parts, tokens], 1), torch.cat([*masks, inputs.token_mask], 1)
        length = sequence.shape[1]
        return Embedded(sequence, mask, slice(length - tokens.shape[1], length), inputs.frames)

    def _slots(self, previous: Tensor, given: Embedded, first_step: int) -> Tensor:
        """Decoder inputs for (N, steps) previous outputs."""
        words = self.widths.words
        copied = previous >= words
        said = self.word_norm(F.embedding(previous.clamp(max=words - 1), self.classifier.weight))
        token = _rows(given.sequence[:, given.tokens], (previous - words).clamp(min=0))
        steps = self.step_code.weight[first_step : first_step + previous.shape[1]]
        code = F.dropout(
            self.code_norm(steps + self.kind_code(copied.long())), DROPOUT, self.training
        )
        return torch.where(copied[:, :, None], self.token_norm(token), said) + code

    def _scores(self, decoded: Tensor, keys: Tensor, previous: Tensor, given: Embedded) -> Tensor:
        """(N, steps, vocabulary + T) logits."""
        pointer = (self.query(decoded) @ keys.transpose(1, 2)).float() / math.sqrt(keys.shape[2])
        if self.size.few_examples:
            place = previous - self.widths.words
            last = _rows(given.frames, place.clamp(min=0))
            related = self.related(layout.relation(last[:, :, None], given.frames[:, None]))
            onward = (related @ self.related_query(decoded)[..., None]).squeeze(3)
            pointer = pointer + onward * (place >= 0)[:, :, None] + _POINTER_PRIOR
        pointer = pointer.masked_fill(~given.mask[:, None, given.tokens], _MASKED)
        return torch.cat([self.classifier(decoded).float(), pointer], dim=2)

    def forced_scores(self, given: Embedded, previous: Tensor) -> Tensor:
        """All steps at once. A decoding slot is seen only by itself and by later ones."""
        x = torch.cat([given.sequence, self._slots(previous, given, 0)], dim=1)
        causal = given.mask.new_ones(x.shape[1], x.shape[1]).tril()
        causal[:, : given.tokens.stop] = True
        visible = causal & F.pad(given.mask, (0, previous.shape[1]), value=True)[:, None]
        for layer in self.layers:
            x, _ = layer(x, visible)
        decoded, keys = x[:, given.tokens.stop :], self.key(x[:, given.tokens])
        return self._scores(decoded, keys, previous, given)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        previous = device.send(batch.previous)
        scores = self.forced_scores(self.embed(batch.inputs), previous)
        targets = torch.zeros_like(scores)
        targets[tuple(device.send(batch.places))] = device.send(batch.values)
        loss = F.binary_cross_entropy_with_logits(scores, targets, reduction="none")
        # A caption's unknown word is never said, so it has nothing to teach.
        loss = loss.sum(2) - loss[:, :, UNKNOWN]
        active = previous != PAD
        return {"answer": (loss * active).sum() / active.sum().clamp(min=1)}

    @torch.no_grad()
    def decode(self, given: Embedded) -> Tensor:
        """(N, steps) greedy outputs. The inputs never see the decoder, so they are encoded once."""
        steps, start = self.widths.steps, given.tokens.stop
        x, memories = given.sequence, []
        for layer in self.layers:
            x, memory = layer(x, given.mask[:, None])
            memories.append(F.pad(memory, (0, 0, 0, steps)))
        keys, visible = self.key(x[:, given.tokens]), F.pad(given.mask, (0, steps))[:, None]
        said = torch.full((len(x), 1), BEGIN, device=x.device)
        for step in range(steps):
            x = self._slots(said[:, -1:], given, step)
            visible[:, :, start + step] = True
            for layer, memory in zip(self.layers, memories, strict=True):
                x, _ = layer(x, visible, memory, start + step)
            said = torch.cat([said, best(self._scores(x, keys, said[:, -1:], given))], dim=1)
            if (said == END).any(1).all():
                break
        return said[:, 1:]


def best(scores: Tensor) -> Tensor:
    """The likeliest word, token or end mark. Overwrites the other special entries' scores."""
    scores[..., :END] = scores[..., UNKNOWN] = 2 * _MASKED
    return scores.argmax(-1)
