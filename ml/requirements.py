"""Whether this installation can train. Nothing is imported to find out."""

from functools import cache
from importlib.util import find_spec

from textocr.errors import InputError

_EXTRA = ("huggingface_hub", "safetensors", "timm", "torch", "torchvision", "transformers")


@cache
def training_lacks() -> str:
    """What to install, if anything."""
    steps = []
    # First, as it brings the torch that it was built for.
    if not find_spec("detectron2"):
        steps.append("`conda install -c conda-forge detectron2`")
    if not all(map(find_spec, _EXTRA)):
        steps.append('`pip install "textocr-workbench[ml]"`')
    if not steps:
        return ""
    return f"Training and trained models need more packages: run {', then '.join(steps)}."


def training_check() -> None:
    if lack := training_lacks():
        raise InputError(lack)
