from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.functions import RandomUUID
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from core.models.people import Project


class Event(models.TextChoices):
    SUBMITTED = "job.submitted", "Work is submitted"
    ACCEPTED = "job.accepted", "Work is accepted"
    EXPORT_READY = "export.ready", "An export is ready"
    RUN_FINISHED = "run.finished", "A run finishes"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField()
    secret = models.CharField()
    events = ArrayField(models.CharField(choices=Event))


class Delivery(models.Model):
    """One event for one webhook, written in the transaction of the deed that it reports."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SUCCEEDED = "succeeded"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    message_id = models.UUIDField(db_default=RandomUUID())  # the same on every attempt
    event = models.CharField()
    data = models.JSONField()
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    state = models.CharField(choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(db_default=Now())
    outcome = models.CharField(default="")  # of the last attempt

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "-id"], name="delivery_newest"),
            models.Index(fields=["due_at"], condition=Q(state="queued"), name="delivery_due"),
        ]
