"""A run's files, in Django's storage."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from ml.runs.models import Run


def read(stored: str) -> bytes:
    with default_storage.open(stored) as file:
        return bytes(file.read())


def store(run: Run, name: str, data: bytes) -> str:
    """Named for this attempt, so that a worker that has lost its lease cannot replace a result."""
    return default_storage.save(f"runs/{run.pk}/{run.holder}/{name}", ContentFile(data))
