"""`worker`."""

from annotator.models import Export
from ml.assist.models import Sweep
from ml.runs.models import Run
from textocr.errors import InputError
from workbench.celery import work

QUEUES = (Export.queue, Sweep.queue, Run.queue)


def serve_queues(queues: list[str]) -> None:
    if unknown := set(queues) - set(QUEUES):
        raise InputError(f"Unknown queue {min(unknown)}; choose from {', '.join(QUEUES)}.")
    work(queues)
