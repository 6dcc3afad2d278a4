"""`worker`."""

from django.core.files.storage import default_storage

from annotator.models import Export, Photo
from ml import requirements
from ml.assist.models import Sweep
from ml.runs.models import Run
from textocr.errors import InputError
from workbench.celery import work
from workbench.upkeep import upkeep

_ALL = (Export.queue, Sweep.queue, Run.queue)
# Those that this installation can serve.
QUEUES = tuple(q for q in _ALL if q != Run.queue or not requirements.training_lacks())


def serve_queues(queues: list[str]) -> None:
    if unknown := set(queues) - set(_ALL):
        raise InputError(f"Unknown queue {min(unknown)}; choose from {', '.join(_ALL)}.")
    if Run.queue in queues:
        requirements.training_check()
    _check_storage()
    with upkeep():
        work(queues)


def _check_storage() -> None:
    """With the database but not its files, a worker would take tasks only to fail them."""
    newest = Photo.objects.order_by("-pk").values_list("picture_file", flat=True)[:5]
    if newest and not any(map(default_storage.exists, newest)):
        raise InputError(
            "The database's photos are not in this worker's storage. Give it the same "
            "TEXTOCR_STORAGE_URL as the web server, or the same data folder."
        )
