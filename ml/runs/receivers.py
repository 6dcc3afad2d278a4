from typing import Any

from django.dispatch import receiver

from annotator.models import Export
from annotator.signals import export_ready
from core.signals import task_finished
from ml.runs.announcing import run_announce
from ml.runs.models import Run


@receiver(export_ready)
def _train_if_asked(export: Export, **kwargs: Any) -> None:
    from ml.runs import services  # slow to import, and most commands queue no run

    services.runs_queue_automatically(export=export)


@receiver(task_finished, sender=Run)
def _finished(task_id: int, **kwargs: Any) -> None:
    run_announce(task_id)
