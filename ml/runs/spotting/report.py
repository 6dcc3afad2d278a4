from typing import Any

from core.models import Role
from ml.runs.experiments.report import summary
from ml.runs.models import Run

__all__ = ["READERS", "context", "summary"]

READERS = Role.ADMIN

_PUBLISHED = {
    "table": "Table 4: end-to-end F of Mask TextSpotter v3",
    "columns": ("Total-Text", "Total-Text, Full lexicon", "COCO-Text", "TextOCR"),
    "rows": (
        ("COCO-Text only", (54.2, 65.6, 52.2, 32.5)),
        ("TextOCR only", (64.8, 74.1, 52.4, 45.8)),
        ("The official weights", (71.2, 78.4, 46.1, 34.9)),
        ("The official weights, then TextOCR", (74.5, 81.6, 57.9, 50.8)),
    ),
}


def context(run: Run) -> dict[str, Any]:
    return {"verdicts": ("right", "misread", "missed", "extra"), "published": _PUBLISHED}
