from typing import Any

from django.dispatch import receiver

from annotator.models import Export, Job
from annotator.signals import export_ready, job_submitted
from audit import intake, sampling


@receiver(job_submitted)
def _receive(job: Job, seconds: float, **kwargs: Any) -> None:
    intake.submission_receive(job=job, seconds=seconds)


@receiver(export_ready)
def _estimate(export: Export, **kwargs: Any) -> None:
    sampling.export_estimate(export)
