from typing import Any

from django.dispatch import receiver

from annotator.models import Job
from annotator.signals import images_changed, job_submitted
from core.signals import task_finished
from ml.assist import sweeps
from ml.runs.models import Run


@receiver(images_changed)
def _changed(project_id: int, **kwargs: Any) -> None:
    sweeps.sweep_request(project_id)


@receiver(job_submitted)
def _submitted(job: Job, **kwargs: Any) -> None:
    sweeps.sweep_request(job.project_id)


@receiver(task_finished, sender=Run)
def _trained(task_id: int, **kwargs: Any) -> None:
    sweeps.sweep_run(Run.objects.get(pk=task_id))
