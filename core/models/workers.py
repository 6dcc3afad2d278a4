from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now


class Worker(models.Model):
    """A process that serves queues. It keeps this row fresh while it lives."""

    id = models.UUIDField(primary_key=True)
    host = models.CharField()
    process = models.PositiveIntegerField()
    queues = ArrayField(models.CharField())
    device = models.CharField()
    version = models.CharField()
    doing = models.CharField(default="")  # such as "run 12"
    started_at = models.DateTimeField(db_default=Now())
    seen_at = models.DateTimeField(db_default=Now())
