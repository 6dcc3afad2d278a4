import math
from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotator.models import Export
from core.models import Project, Task
from ml.presets import PRESETS


class Run(Task):
    """One model, trained on an export's train split and scored on its test split."""

    class Model(models.TextChoices):
        SPOTTER = "spotter", "Mask TextSpotter v3"
        CRNN = "crnn", "CRNN"
        ROSETTA = "rosetta", "Rosetta"
        STARNET = "starnet", "STAR-Net"
        ATTN = "attn", "TPS-ResNet-BiLSTM-Attn"
        PIXELM4C = "pixelm4c", "PixelM4C"
        CAPTIONER = "captioner", "PixelM4C-Captioner"

    # See `ml.runs.families`.
    FAMILIES: dict[str, str] = {
        Model.SPOTTER: "spotting",
        **dict.fromkeys((Model.CRNN, Model.ROSETTA, Model.STARNET, Model.ATTN), "recognising"),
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
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # its start
    start_file = models.ForeignKey("StoredWeights", models.PROTECT, null=True)
    mixed = models.ManyToManyField(Export, related_name="+")  # trained on besides its own
    tested_on = models.ManyToManyField(Export, related_name="+")  # likewise
    ends_at = models.DateTimeField(null=True)  # a forecast
    validation = models.JSONField(default=list)  # [{step, score}]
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
    def processes(self) -> int:
        return int(self.options.get("processes", 1))

    @property
    def is_base(self) -> bool:
        return bool(self.options.get("base"))

    @property
    def alphabet(self) -> int:
        """Of a spotter."""
        start = self.parent or self.start_file
        usual = start.alphabet if start else PRESETS[self.preset].spotter.alphabet
        return int(self.options.get("alphabet", usual))

    @property
    def headline(self) -> str:
        """Its main score, once it has one."""
        scores = self.metrics or {}
        if "end_to_end" in scores:
            return f"end-to-end F {scores['end_to_end']['f']:.1%}"
        if "cider" in scores:
            return f"CIDEr {100 * scores['cider']:.1f}"
        return f"accuracy {scores['accuracy']:.1%}" if "accuracy" in scores else ""

    @property
    def time_left(self) -> str:
        """Of its training, while that is going on."""
        left = self.ends_at and self.ends_at - timezone.now()
        if self.state != self.State.RUNNING or not left or left <= timedelta(0):
            return ""
        hours, minutes = divmod(math.ceil(left.total_seconds() / 60), 60)
        return f"about {f'{hours} h ' if hours else ''}{minutes} min left"

    @classmethod
    def waiting_for(cls, run_id: int) -> models.QuerySet["Run"]:
        return Run.objects.filter(Q(spotter=run_id) | Q(parent=run_id), state__in=cls.PENDING)


class StoredWeights(models.Model):
    """A file that was brought in for runs to start from."""

    project = models.ForeignKey(Project, models.CASCADE)
    name = models.CharField()
    file = models.CharField()
    model = models.CharField(choices=Run.Model)
    alphabet = models.PositiveSmallIntegerField()

    @property
    def family(self) -> str:
        return Run.FAMILIES[self.model]
