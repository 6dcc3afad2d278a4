"""Weights are data, and never code."""

import io
from pathlib import Path

import pytest
import torch

from ml import header, weights
from textocr.errors import InputError


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("load", [header.about, weights.parse, weights.seen])
def test_a_pickle_is_refused_unopened(load, tmp_path):
    torch.save({"weight": Touches(tmp_path / "ran")}, pickled := io.BytesIO())
    with pytest.raises(InputError, match="safetensors"):
        load(pickled.getvalue())
    assert not (tmp_path / "ran").exists()


def test_tensors_that_do_not_fit_their_header_are_refused():
    sound = weights.dump({"weight": torch.ones(4)}, {"model": "crnn"})
    with pytest.raises(InputError, match="not a sound safetensors"):
        weights.parse(sound.replace(b'"shape":[4]', b'"shape":[9]'))
