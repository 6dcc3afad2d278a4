from typing import Any

from core.models import Role
from ml.runs.experiments.report import summary
from ml.runs.models import Run

__all__ = ["READERS", "context", "summary"]

READERS = Role.ADMIN

_BEFORE, _AFTER = "Synth90k and SynthText", "Those, then TextOCR"
_PUBLISHED = {
    "crnn": ((_BEFORE, (82.63, 68.85, 43.07)), (_AFTER, (85.97, 79.85, 58.61))),
    "rosetta": ((_BEFORE, (84.00, 70.29, 43.16)), (_AFTER, (87.50, 81.28, 60.85))),
    "starnet": ((_BEFORE, (86.26, 75.81, 48.23)), (_AFTER, (90.30, 86.09, 66.84))),
    "attn": (
        (_BEFORE, (87.37, 78.24, 50.37)),
        (_AFTER, (86.70, 85.15, 69.49)),
        ("TextOCR only", (80.50, 80.07, 65.65)),
    ),
}


def context(run: Run) -> dict[str, Any]:
    return {
        "published": {
            "table": f"Table 3: word accuracy of {run.get_model_display()}",
            "columns": ("IIIT5K", "ICDAR 2015", "TextOCR"),
            "rows": _PUBLISHED[run.model],
        }
    }
