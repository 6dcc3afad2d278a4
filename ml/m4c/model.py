"""The multimodal transformer and its pointer network."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ml import device
from ml.m4c.answers import BEGIN, END, PAD, STEPS
from ml.m4c.batches import Batch, Inputs
from ml.m4c.language import Language
from ml.m4c.phoc import SIZE as PHOC_SIZE
from ml.m4c.presets import M4CPreset
from ml.m4c.sights import OBJECT_FEATURES

_DROPOUT = 0.1
_MASKED = -10000.0


class _Layer(nn.Module):
    """A BERT layer that can go on from the keys and values of earlier positions."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        self.attention_norm, self.feed_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(_DROPOUT)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)
                nn.init.zeros_(layer.bias)

    def forward(self, x: Tensor, visible: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        """
        Args:
            x: (N, L, width) new positions.
            visible: (N, L or 1, past + L) what each of them may attend to.
            past: (2, N, heads, past, head width) keys and values.

        Returns:
            The new positions' outputs, and the keys and values with theirs added.
        """
        projected = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        memory = projected[1:] if past is None else torch.cat([past, projected[1:]], dim=3)
        attended = F.scaled_dot_product_attention(
            projected[0], memory[0], memory[1], visible[:, None], _DROPOUT * self.training
        )
        x = self.attention_norm(x + self.dropout(self.merge(attended.transpose(1, 2).flatten(2))))
        return self.feed_norm(x + self.dropout(self.feed(x))), memory


class _Located(nn.Module):
    """Embeds things that have features and a box."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Linear(features, width), nn.LayerNorm(width))
        self.box = nn.Sequential(nn.Linear(4, width), nn.LayerNorm(width))

    def forward(self, features: Tensor, boxes: Tensor) -> Tensor:
        return F.dropout(self.features(features) + self.box(boxes), _DROPOUT, self.training)


class PixelM4C(nn.Module):
    def __init__(self, preset: M4CPreset, language: Language, appearance: int, words: int) -> None:
        super().__init__()
        width = preset.width
        self.question = language.encoder
        self.narrow = nn.Identity() if language.width == width else nn.Linear(language.width, width)
        self.object_fc7 = nn.Linear(OBJECT_FEATURES, OBJECT_FEATURES)
        self.objects = _Located(OBJECT_FEATURES, width)
        self.tokens = _Located(language.width + PHOC_SIZE + appearance, width)
        self.layers = nn.ModuleList(_Layer(width, preset.heads) for _ in range(preset.layers))
        self.step_code, self.kind_code = nn.Embedding(STEPS, width), nn.Embedding(2, width)
        self.word_norm, self.token_norm, self.code_norm = (nn.LayerNorm(width) for _ in range(3))
        self.classifier = nn.Linear(width, words)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.to(device.DEVICE)

    def _embed(self, inputs: Inputs) -> tuple[Tensor, Tensor, slice]:
        """The (N, L, width) sequence, its (N, L) mask, and where its OCR tokens lie."""
        inputs = Inputs(*map(device.send, inputs))
        asked = inputs.pieces != 0
        question = self.narrow(self.question(inputs.pieces, attention_mask=asked).last_hidden_state)
        objects = F.normalize(self.object_fc7(inputs.objects.float()).relu(), dim=2)
        objects = self.objects(objects, inputs.object_boxes)
        sequence = torch.cat([question, objects, self.tokens(inputs.tokens, inputs.token_boxes)], 1)
        mask = torch.cat([asked, asked.new_ones(objects.shape[:2]), inputs.token_mask], dim=1)
        return sequence, mask, slice(question.shape[1] + objects.shape[1], sequence.shape[1])

    def _slots(self, previous: Tensor, tokens: Tensor, first_step: int) -> Tensor:
        """Decoder inputs for (N, steps) previous outputs, given the tokens' input embeddings."""
        words = self.classifier.out_features
        copied = previous >= words
        said = self.word_norm(self.classifier.weight[previous.clamp(max=words - 1)])
        rows = torch.arange(len(tokens), device=tokens.device)[:, None]
        # Padded, so that there is a row to pick even when no image of the batch has a token.
        token = F.pad(tokens, (0, 0, 0, 1))[rows, (previous - words).clamp(min=0)]
        steps = self.step_code.weight[first_step : first_step + previous.shape[1]]
        code = F.dropout(
            self.code_norm(steps + self.kind_code(copied.long())), _DROPOUT, self.training
        )
        return torch.where(copied[:, :, None], self.token_norm(token), said) + code

    def _transform(
        self, x: Tensor, visible: Tensor, pasts: list[Tensor] | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        memories = []
        for n, layer in enumerate(self.layers):
            x, memory = layer(x, visible, pasts[n] if pasts else None)
            memories.append(memory)
        return x, memories

    def _scores(self, decoded: Tensor, tokens: Tensor, token_mask: Tensor) -> Tensor:
        """(N, steps, vocabulary + T) logits."""
        pointer = (
            self.query(decoded) @ self.key(tokens).transpose(1, 2) / math.sqrt(tokens.shape[2])
        )
        pointer = pointer.masked_fill(~token_mask[:, None], _MASKED)
        return torch.cat([self.classifier(decoded), pointer], dim=2).float()

    def forced_scores(self, inputs: Inputs, previous: Tensor) -> Tensor:
        """All steps at once. A decoding slot is seen only by itself and by later ones."""
        sequence, mask, tokens = self._embed(inputs)
        x = torch.cat([sequence, self._slots(previous, sequence[:, tokens], 0)], dim=1)
        causal = mask.new_ones(x.shape[1], x.shape[1]).tril()
        causal[:, : tokens.stop] = True
        x, _ = self._transform(x, causal & F.pad(mask, (0, previous.shape[1]), value=True)[:, None])
        return self._scores(x[:, tokens.stop :], x[:, tokens], mask[:, tokens])

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        previous = device.send(batch.previous)
        scores = self.forced_scores(batch.inputs, previous)
        loss = F.binary_cross_entropy_with_logits(
            scores, device.send(batch.targets), reduction="none"
        )
        active = previous != PAD
        return {"answer": (loss.sum(2) * active).sum() / active.sum().clamp(min=1)}

    @torch.no_grad()
    def answer(self, inputs: Inputs) -> Tensor:
        """(N, steps) greedy outputs. The inputs never see the decoder, so they are encoded once."""
        sequence, mask, tokens = self._embed(inputs)
        encoded, memories = self._transform(sequence, mask[:, None])
        said = torch.full((len(sequence), 1), BEGIN, device=sequence.device)
        for step in range(STEPS):
            slot = self._slots(said[:, -1:], sequence[:, tokens], step)
            visible = F.pad(mask, (0, step + 1), value=True)[:, None]
            decoded, memories = self._transform(slot, visible, memories)
            scores = self._scores(decoded, encoded[:, tokens], mask[:, tokens])
            said = torch.cat([said, scores.argmax(2)], dim=1)
            if (said == END).any(1).all():
                break
        return said[:, 1:]
