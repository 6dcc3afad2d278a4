"""What webhooks say of runs."""

from core.address import link
from core.models.webhooks import Event
from core.webhooks.hooks import announce
from ml.runs.models import Run


def run_announce(run_id: int) -> None:
    run = Run.objects.select_related("export").get(pk=run_id)
    data = {
        "run": run.pk,
        "export": run.export.number,
        **{name: getattr(run, name) for name in ("model", "preset", "state", "error", "metrics")},
        "url": link(run.get_absolute_url()),
    }
    announce(run.project_id, Event.RUN_FINISHED, lambda: data)
