from typing import Any

from core.models import Role
from ml.runs.models import Run

READERS = Role.ANNOTATOR


def summary(run: Run) -> list[str]:
    probe = " on generated questions" if run.metrics["questions"] == "generated" else ""
    return [f"VQA accuracy{probe}: {run.metrics['accuracy']:.3f}"]


def context(run: Run) -> dict[str, Any]:
    return {}
