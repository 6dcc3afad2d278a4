from typing import Any

from django.apps import AppConfig

from annotator.signals import export_ready
from core.signals import task_finished


def _train_if_asked(export: Any, **kwargs: Any) -> None:
    from ml.runs import services  # models cannot be imported before the apps are ready

    services.runs_queue_automatically(export=export)


def _announce(task_id: int, **kwargs: Any) -> None:
    from ml.runs import announcing

    announcing.run_announce(task_id)


class RunsConfig(AppConfig):
    name = "ml.runs"

    def ready(self) -> None:
        import ml.runs.answering.tasks  # noqa: F401  (registers its table and its task)

        export_ready.connect(_train_if_asked)
        task_finished.connect(_announce, sender=self.get_model("Run"))
