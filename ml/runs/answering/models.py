from django.db import models
from django.urls import reverse

from annotator.models import ExportItem
from core.models import Task


class Ask(Task):
    """A question put to a trained run, or a photo given to it to caption."""

    celery_task = "runs.ask"
    queue = "assist"  # on the gpu queue it would wait behind a training

    run = models.ForeignKey("runs.Run", models.CASCADE, related_name="asks")
    item = models.ForeignKey(ExportItem, models.CASCADE)
    text = models.CharField()
    reply = models.JSONField(null=True)  # see `ml.m4c.examination.described`

    def get_absolute_url(self) -> str:
        return reverse("ask", args=[self.pk])
