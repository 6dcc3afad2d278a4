"""Queue the background work. It is done in `sweeping`, which only workers import."""

from django.db import transaction
from django.db.models import QuerySet

from core import background, compiled
from ml.assist.models import Sweep
from ml.runs.models import Run


@compiled.first
def _waiting(project_id: int) -> QuerySet[Sweep]:
    """The lock keeps it from beginning until we commit. A second sweep would be harmless."""
    queued = Sweep.objects.filter(project=project_id, state=Sweep.State.QUEUED, run=None)
    return queued.select_for_update(no_key=True, skip_locked=True).order_by("pk")


@transaction.atomic(savepoint=False)
def sweep_request(project_id: int, *, accepted_too: bool = False, at_once: bool = False) -> None:
    """A sweep that has not begun will see what the caller's transaction has done.

    Unless `at_once`, it is left for a worker to find within seconds: nobody waits for the broker.
    """
    sweep = _waiting(project_id) or Sweep.objects.create(project_id=project_id)
    if accepted_too:
        Sweep.objects.filter(pk=sweep.pk).update(accepted_too=True)
    if at_once:
        background.send(sweep)


def sweep_run(run: Run) -> None:
    """Have a trained spotter look over its export. A smoke run or a base knows too little."""
    trained = run.state == Run.State.SUCCEEDED and run.preset != "smoke" and not run.is_base
    if trained and run.model == Run.Model.SPOTTER:
        background.send(Sweep.objects.create(project_id=run.project_id, run=run))


def sweep_latest(project_id: int) -> Sweep | None:
    return Sweep.objects.filter(project=project_id, run=None).order_by("pk").last()
