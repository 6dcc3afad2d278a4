from django.apps import AppConfig


class AssistConfig(AppConfig):
    name = "ml.assist"

    def ready(self) -> None:
        import ml.assist.receivers  # noqa: F401
