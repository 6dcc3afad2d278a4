"""What webhooks say of jobs and exports."""

from typing import Any

from annotator.models import Export, Job
from core.address import link
from core.models.webhooks import Event
from core.webhooks.hooks import announce


def job_announce(job: Job, event: Event) -> None:
    """Only work that can reach an export: not a test, or a second opinion."""

    def data() -> dict[str, Any]:
        return {
            "job": job.pk,
            "kind": job.kind,
            "image": job.image.name,
            "annotator": job.assignee and job.assignee.username,
            "revision": job.revision,
            "words": job.word_count,
            "url": link(job.get_absolute_url()),
        }

    if job.kind in Job.AUDITED:
        announce(job.project_id, event, data)


def export_announce(export_id: int) -> None:
    def data() -> dict[str, Any]:
        return {"export": export.number, **export.totals, "url": link(export.get_absolute_url())}

    export = Export.objects.get(pk=export_id)
    if export.state == Export.State.SUCCEEDED:
        announce(export.project_id, Event.EXPORT_READY, data)
