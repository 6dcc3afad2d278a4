"""What a weights file says of itself. No torch here: uploads are checked with this too."""

import json
from typing import Any

from textocr.errors import InputError


def about(data: bytes) -> dict[str, Any]:
    try:
        length = int.from_bytes(data[:8], "little")
        entries = json.loads(data[8 : 8 + length])
        said = dict(json.loads(entries.pop("__metadata__")["about"]))
        size = 8 + length + max((entry["data_offsets"][1] for entry in entries.values()), default=0)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("Not a safetensors file that a run of this workbench gave.") from None
    if size != len(data):
        raise InputError("The weights file is cut short or damaged.")
    return said
