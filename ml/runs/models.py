from django.db import models
from django.urls import reverse

from annotator.models import Export
from core.models import Task


class Run(Task):
    """One model, trained on an export's train split and scored on its test split."""

    class Model(models.TextChoices):
        SPOTTER = "spotter", "Mask TextSpotter v3"
        PIXELM4C = "pixelm4c", "PixelM4C"
        CAPTIONER = "captioner", "PixelM4C-Captioner"

    # See `ml.runs.families`.
    FAMILIES: dict[str, str] = {
        Model.SPOTTER: "spotting",
        Model.PIXELM4C: "answering",
        Model.CAPTIONER: "answering",
    }
    USUAL = (Model.SPOTTER, Model.PIXELM4C)  # what is trained unless others are chosen

    celery_task = "runs.train"
    queue = "gpu"

    export = models.ForeignKey(Export, models.PROTECT, related_name="runs")
    model = models.CharField(choices=Model)
    preset = models.CharField()
    options = models.JSONField(default=dict)  # those that were given
    spotter = models.ForeignKey("self", models.PROTECT, null=True, related_name="readers")
    curve = models.JSONField(default=list)  # [{step, losses: {name: mean}}]
    checkpoint_file = models.CharField(default="")
    weights_file = models.CharField(default="")
    metrics = models.JSONField(null=True)
    facts = models.JSONField(default=list)  # [[name, value]]
    examples = models.JSONField(default=list)
    report = models.JSONField(default=dict)
    files = models.JSONField(default=dict)  # {name: storage name}

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def family(self) -> str:
        return self.FAMILIES[self.model]

    @property
    def seed(self) -> int:
        return int(self.options.get("seed", 0))

    @property
    def spotting_scores(self) -> list[tuple[str, dict[str, float]]]:
        names = {"detection": "Detection", "end_to_end": "End-to-end"}
        return [
            (name, self.metrics[key]) for key, name in names.items() if key in (self.metrics or ())
        ]
