"""Pretrained language models: one encodes questions, one gives OCR tokens a word vector."""

import os
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer, BertModel, logging

from ml.m4c import phoc
from textocr.errors import InputError

# It would list the checkpoints' unused tensors at every load.
logging.set_verbosity_error()
logging.disable_progress_bar()

_QUESTION_PIECES = 20
_LAYERS = 3


def fasttext_configured() -> str:
    return os.environ.get("TEXTOCR_FASTTEXT", "")


def _fasttext(path: str) -> Callable[[str], np.ndarray]:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file of fastText vectors; see TEXTOCR_FASTTEXT.")
    try:
        return import_module("fasttext").load_model(path).get_word_vector
    except ImportError:
        raise InputError(f"{path}: reading it needs the `fasttext` package.") from None
    except ValueError:
        raise InputError(
            f"{path}: not a fastText model. It takes the .bin, not the .vec."
        ) from None


class Language:
    def __init__(self, name: str, fasttext: str = "") -> None:
        """Without the path of a fastText model, BERT's word pieces stand in for its subwords."""
        self.fasttext = fasttext
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self.encoder = BertModel.from_pretrained(name, add_pooling_layer=False)
        self.encoder.encoder.layer = self.encoder.encoder.layer[:_LAYERS]
        self.encoder.config.num_hidden_layers = _LAYERS
        self._table = self.encoder.embeddings.word_embeddings.weight.detach().numpy().copy()
        self.width: int = self._table.shape[1]
        self._vector = _fasttext(fasttext) if fasttext else self._mean_of_pieces
        self.features = lru_cache(maxsize=200_000)(self._features)
        self.token_width = len(self.features("a"))

    def pieces(self, question: str) -> list[int]:
        # Cut here: asking the tokenizer to would change its state under the loading threads.
        *pieces, last = self._tokenizer(question)["input_ids"]
        return [*pieces[: _QUESTION_PIECES - 1], last]

    def _mean_of_pieces(self, word: str) -> np.ndarray:
        pieces = self._tokenizer(word)["input_ids"][1:-1] or [self._tokenizer.unk_token_id]
        return np.asarray(self._table[pieces].mean(axis=0))

    def _features(self, token: str) -> np.ndarray:
        """The unit word vector and the unit PHOC, as float16."""
        parts = np.mean([self._vector(word) for word in token.split()], axis=0), phoc.phoc(token)
        units = [part / max(float(np.linalg.norm(part)), 1e-12) for part in parts]
        return np.concatenate(units).astype(np.float16)
