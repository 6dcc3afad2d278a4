from django.db import models

from annotator.models import Photo
from core import compiled
from core.models import Project, Task
from ml.runs.models import Run


class Assistance(models.Model):
    """The help that a project's annotators get. With no row, these defaults hold."""

    KINDS = ("suggest", "click", "read", "snap")

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    suggest = models.BooleanField(default=True)
    click = models.BooleanField(default=True)
    read = models.BooleanField(default=True)
    snap = models.BooleanField(default=True)
    # Of images that get none of it, so that the pre-labeller can be scored on work that is not its.
    blind_share = models.FloatField(default=0.05)
    run = models.ForeignKey(Run, models.SET_NULL, null=True)  # a spotter that suggests in its place

    @classmethod
    def of(cls, project_id: int) -> "Assistance":
        return assistance_stored(project_id) or cls(project_id=project_id)


@compiled.first
def assistance_stored(project_id: int) -> models.QuerySet[Assistance]:
    return Assistance.objects.filter(project=project_id)


class Detection(models.Model):
    """What one reader found on one photo."""

    photo = models.ForeignKey(Photo, models.CASCADE, db_index=False)
    reader = models.CharField()
    found = models.JSONField()  # [[word, score]]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "reader"], name="detected_once")]


class Sweep(Task):
    """One photo's worth of a project's background work. It queues the next while any is left."""

    celery_task = "assist.sweep"
    queue = "assist"

    accepted_too = models.BooleanField(default=False)  # also score work that is already accepted
    run = models.ForeignKey(
        Run, models.CASCADE, null=True
    )  # or compare this spotter with its export
    after = models.BigIntegerField(default=0)  # the last item of its export that was compared
