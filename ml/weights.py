"""Weights as safetensors, so that loading them never runs code."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import safetensors.torch
import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn

from ml import header
from textocr.errors import InputError

_SEEN = "photos seen"


def dump(tensors: Mapping[str, Tensor], about: dict[str, Any]) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, {"about": json.dumps(about)})


def _tensors(data: bytes) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load(data)
    except safetensors.SafetensorError as error:
        raise InputError(f"The weights are not a sound safetensors file: {error}") from None


def parse(data: bytes) -> tuple[dict[str, Tensor], dict[str, Any]]:
    tensors = _tensors(data)
    tensors.pop(_SEEN, None)
    return tensors, header.about(data)


def about(data: bytes, model: str) -> dict[str, Any]:
    """What weights say of themselves, if they are those of the model of this name."""
    said = header.about(data)
    if said.get("model") != model:
        raise InputError(f"These are not the weights of a {model} model.")
    return said


def load_into(model: nn.Module, data: bytes) -> None:
    tensors, wanted = parse(data)[0], model.state_dict()
    if {n: t.shape for n, t in tensors.items()} != {n: t.shape for n, t in wanted.items()}:
        raise InputError("The weights have other layers; choose the preset that made them.")
    if not all_finite(tensors):
        raise InputError("The weights are not finite.")
    model.load_state_dict(tensors)


def with_seen(data: bytes, fingerprints: Collection[int]) -> bytes:
    """The weights, noting the photos that they learnt from, so that none is ever tested on."""
    tensors, about = parse(data)
    return dump({**tensors, _SEEN: torch.tensor(sorted(fingerprints), dtype=torch.int64)}, about)


def seen(data: bytes) -> set[int]:
    return set(_tensors(data).get(_SEEN, torch.empty(0)).tolist())


def pretrained(repository: str) -> dict[str, Tensor]:
    """From huggingface.co, or its cache on this machine."""
    return safetensors.torch.load_file(hf_hub_download(repository, "model.safetensors"))


def all_finite(tensors: Mapping[str, Tensor]) -> bool:
    return bool(torch.stack([tensor.isfinite().all() for tensor in tensors.values()]).all())
