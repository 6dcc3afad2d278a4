"""The rows of the paper's Table 6, as options of a run."""

from typing import Any, Self

from django.db.models import QuerySet
from pydantic import Field

from annotator.models import Export
from core import access
from core.errors import Conflict
from core.models import Project, Role, User
from ml.m4c.presets import Looks, Setup, Source
from ml.runs import options
from ml.runs.answering.asked import questions_answered, questions_labelled
from ml.runs.models import Run
from ml.runs.scenes import export_untrainable
from ml.runs.spotting.options import AlphabetSize
from textocr.errors import InputError

_OF_THE_SPOTTER = ("lh", "fc7")


class Options(options.Options):
    tokens: Source | None = None  # the spotter's, or the annotations where there are no photos
    features: Looks | None = None
    alphabet: AlphabetSize | None = None  # of the spotter; any, if not given
    max_tokens: int = Field(Setup.tokens, ge=1, le=2000)
    tune: bool = False
    extra: str = ""  # a project, such as ST-VQA, whose questions are trained on too
    extra_until: int | None = None  # the last of them by id, so that a resumed run has the same

    def fitted(self, export: Export, model: str) -> Self:
        photos = not export_untrainable(export)
        tokens = self.tokens or ("spotter" if photos else "annotations")
        usual = "detector" if tokens == "external" else "lh" if photos else "none"
        settled: dict[str, Any] = {"tokens": tokens, "features": self.features or usual}
        if not photos and settled != {"tokens": "annotations", "features": "none"}:
            raise Conflict(
                "untrainable",
                f"{export_untrainable(export)} Without photos, tokens can only be annotations, "
                "with no features.",
            )
        if self.tune and settled["features"] not in _OF_THE_SPOTTER:
            raise InputError("tune: the spotter can only learn through features lh or fc7.")
        if model == Run.Model.CAPTIONER:
            settled |= {"extra": "", "extra_until": None}
        elif self.extra and self.extra_until is None:
            last = questions_answered(self.extra_project().pk).order_by("pk").last()
            settled["extra_until"] = last.pk if last else 0
        return self.model_copy(update=settled)

    def spotter_options(self) -> dict[str, Any] | None:
        if self.tokens != "spotter" and self.features not in _OF_THE_SPOTTER:
            return None
        return {"alphabet": self.alphabet} if self.alphabet else {}

    def prepare(self, run: Run) -> None:
        splits = set(
            run.export.items.filter(leaked=False).values_list("split", flat=True).distinct()
        )
        if "train" not in splits or len(splits) < 2:
            raise Conflict(
                "untrainable",
                f"Version {run.export.number} has no usable image in its "
                f"{'test' if 'train' in splits else 'train'} split. A run needs some to train on "
                "and others to be scored on.",
            )
        if self.extra:
            self._check_extra(self.extra_project(run.created_by), run)

    def _check_extra(self, project: Project, run: Run) -> None:
        if project.pk == run.project_id:
            raise InputError("extra: name another project than the one that is trained on.")
        usable = questions_answered(project.pk).exclude(image__split="test")
        # Its images are read by an OCR, unless their labels can stand in for one.
        readable = self.tokens == "external" or self.spotter_options() is not None
        if not (readable and usable.exclude(image__photo=None).exists()) and not (
            self.tokens == "annotations" and questions_labelled(usable).exists()
        ):
            needed = "a photo" if readable else "accepted labels"
            raise InputError(f"extra: {project.name} has no answered question with {needed}.")

    def extra_project(self, user: User | None = None) -> Project:
        found = (_administered(user) if user else Project.objects.all()).filter(name=self.extra)
        if project := found.first():
            return project
        raise InputError(f"extra: you administer no project called {self.extra}.")

    def setup(self, run: Run) -> Setup:
        assert self.tokens
        assert self.features
        captioning = run.model == Run.Model.CAPTIONER
        return Setup(self.tokens, self.features, self.max_tokens, self.tune, captioning)

    @classmethod
    def form_context(cls, export: Export, user: User) -> dict[str, Any]:
        others = _administered(user).exclude(pk=export.project_id)
        return {"extras": [p.name for p in others if questions_answered(p.pk).exists()]}


def _administered(user: User) -> QuerySet[Project]:
    visible = access.projects_of(user)
    if user.is_superuser:
        return visible
    return visible.filter(members__user=user, members__role=Role.ADMIN)
