from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "ml.runs"

    def ready(self) -> None:
        import ml.runs.answering.tasks  # (registers its table and its task)
        import ml.runs.receivers  # noqa: F401
