from django.db import models
from django.db.models.functions import Now

from core.models.people import Project, User


class Activity(models.Model):
    """One line of the log of who did what."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, db_index=False)
    by = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)
    at = models.DateTimeField(db_default=Now())
    text = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["project", "-id"], name="activity_newest"),
            models.Index(fields=["by", "-id"], name="activity_of_person"),
        ]
