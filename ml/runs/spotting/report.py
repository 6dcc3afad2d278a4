from typing import Any

from core.models import Role
from ml.runs.models import Run

READERS = Role.ADMIN


def summary(run: Run) -> list[str]:
    return [
        f"{name}: " + ", ".join(f"{k} {score[k]:.3f}" for k in ("precision", "recall", "f"))
        for name, score in run.spotting_scores
    ]


def context(run: Run) -> dict[str, Any]:
    return {"verdicts": ("right", "misread", "missed", "extra")}
