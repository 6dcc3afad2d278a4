from typing import Any

from django.dispatch import receiver

from annotator import announcing, jobs
from annotator.models import Export, Job
from annotator.signals import job_accepted, job_submitted
from core.models.webhooks import Event
from core.signals import member_removed, task_finished


@receiver(member_removed)
def _release_jobs(project_id: int, user_id: int, **kwargs: Any) -> None:
    jobs.jobs_release(project_id=project_id, user_id=user_id)


@receiver(job_submitted)
def _submitted(job: Job, **kwargs: Any) -> None:
    announcing.job_announce(job, Event.SUBMITTED)


@receiver(job_accepted)
def _accepted(job: Job, **kwargs: Any) -> None:
    announcing.job_announce(job, Event.ACCEPTED)


@receiver(task_finished, sender=Export)
def _exported(task_id: int, **kwargs: Any) -> None:
    announcing.export_announce(task_id)
