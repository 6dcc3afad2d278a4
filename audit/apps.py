from typing import Any

from django.apps import AppConfig

from annotator.signals import export_ready, job_submitted


def _receive(job: Any, seconds: float, **kwargs: Any) -> None:
    from audit import intake  # models cannot be imported before the apps are ready

    intake.submission_receive(job=job, seconds=seconds)


def _estimate(export: Any, **kwargs: Any) -> None:
    from audit import sampling

    sampling.export_estimate(export)


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        job_submitted.connect(_receive)
        export_ready.connect(_estimate)
