from typing import Any

from django.apps import AppConfig

from annotator.signals import images_changed, job_submitted
from ml.runs.signals import run_succeeded


def _changed(project_id: int, **kwargs: Any) -> None:
    from ml.assist import sweeps  # models cannot be imported before the apps are ready

    sweeps.sweep_request(project_id)


def _submitted(job: Any, **kwargs: Any) -> None:
    _changed(job.project_id)


def _trained(run: Any, **kwargs: Any) -> None:
    from ml.assist import sweeps

    sweeps.sweep_run(run)


class AssistConfig(AppConfig):
    name = "ml.assist"

    def ready(self) -> None:
        images_changed.connect(_changed)
        job_submitted.connect(_submitted)
        run_succeeded.connect(_trained)
