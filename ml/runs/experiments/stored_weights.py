"""Weights files that runs can start from."""

import hashlib
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core.models import Project
from ml import header
from ml.runs.models import Run, StoredWeights
from textocr.errors import InputError
from textocr.formats.sources import clean_name

_MOST_BYTES = 1_000_000_000  # five times the largest model's


def weights_store(*, project: Project, name: str, file: IO[bytes]) -> StoredWeights:
    data = file.read(_MOST_BYTES + 1)
    try:
        if len(data) > _MOST_BYTES:
            raise InputError(f"Weights may take at most {_MOST_BYTES / 1e9:g} GB.")
        about = header.about(data)
        model = str(about.get("model"))
        if Run.FAMILIES.get(model) not in ("spotting", "recognising"):
            raise InputError("These are not the weights of a spotter or a recogniser.")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    stored = f"weights/{hashlib.sha256(data).hexdigest()}.safetensors"
    default_storage.save(stored, ContentFile(data))
    cased = isinstance(alphabet := about.get("alphabet"), dict) and not alphabet.get("fold_case")
    details = {"name": clean_name(name)[-200:], "model": model, "alphabet": 240 if cased else 36}
    return StoredWeights.objects.get_or_create(project=project, file=stored, defaults=details)[0]
