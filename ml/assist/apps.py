from typing import Any

from django.apps import AppConfig

from annotator.signals import images_imported, job_submitted


def _imported(project_id: int, **kwargs: Any) -> None:
    from ml.assist import sweeps  # models cannot be imported before the apps are ready

    sweeps.sweep_request(project_id)


def _submitted(job: Any, **kwargs: Any) -> None:
    _imported(job.project_id)


class AssistConfig(AppConfig):
    name = "ml.assist"

    def ready(self) -> None:
        images_imported.connect(_imported)
        job_submitted.connect(_submitted)
