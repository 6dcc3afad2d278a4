from datetime import timedelta
from typing import ClassVar

from django.db import models
from django.db.models.functions import Now

from core.models.people import Project, User


class Task(models.Model):
    """Background work. The row is the truth; a Celery message only carries its id.

    See `core.background` for how it is leased, resumed and finished.
    """

    class State(models.TextChoices):
        DRAFT = "draft"
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    PENDING = (State.QUEUED, State.RUNNING)
    USABLE = (*PENDING, State.SUCCEEDED)  # has its result, or is on its way to one
    FINISHED = (State.SUCCEEDED, State.FAILED, State.CANCELLED)
    celery_task: ClassVar[str]
    queue: ClassVar[str] = "default"

    project = models.ForeignKey(Project, models.CASCADE)
    created_by = models.ForeignKey(User, models.PROTECT, null=True)
    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    state = models.CharField(choices=State, default=State.QUEUED)
    holder = models.UUIDField(null=True)
    # Running: when its holder is taken for dead. Queued: when its message is taken for lost.
    lease_until = models.DateTimeField(db_default=Now())
    deaths = models.PositiveSmallIntegerField(default=0)
    stage = models.CharField(default="")
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    error = models.TextField(default="")

    class Meta:
        abstract = True

    @property
    def pending(self) -> bool:
        return self.state in self.PENDING

    @property
    def duration(self) -> timedelta | None:
        if not (self.started_at and self.finished_at):
            return None
        return timedelta(seconds=round((self.finished_at - self.started_at).total_seconds()))
