"""The paper's Tables 3 and 4, as options of a run."""

from typing import Annotated, Any, Self

from django.db.models import QuerySet
from pydantic import BeforeValidator, Field, field_validator, model_validator

from annotator.exports import export_frozen
from annotator.models import Export
from core import access
from core.errors import Conflict
from core.models import Project, Role, User
from ml.runs import options
from ml.runs.models import Run, StoredWeights
from ml.runs.scenes import export_untrainable, has_photos
from textocr.errors import InputError

_MOST_OFFERED = 30


def _listed(value: Any) -> Any:
    return [str(one) for one in (value if isinstance(value, list) else [value])]


# Each is PROJECT:VERSION, a project (its newest version), or a version of this project.
type Exports = Annotated[list[str], BeforeValidator(_listed), Field(max_length=20)]


class Options(options.Options):
    start: str = ""  # base, run:ID or weights:ID; otherwise ImageNet, or nothing for a recogniser
    base: bool = False  # train a base: on generated text alone
    train_on: Exports = []  # besides the run's own
    test_on: Exports = []
    synthetic: float | None = Field(None, ge=0, le=1)
    steps: int | None = Field(None, ge=1, le=10_000_000)
    minutes: float | None = Field(None, gt=0, le=100_000)
    processes: int = Field(1, ge=1, le=64)

    @field_validator("start")
    @classmethod
    def _known_start(cls, start: str) -> str:
        kind, _, number = start.partition(":")
        if start in ("", "imagenet", "base"):
            return start.removeprefix("imagenet")
        if kind in ("run", "weights") and number.isdecimal() and len(number) < 10:
            return start
        raise ValueError("choose from imagenet, base, run:ID and weights:ID")

    @model_validator(mode="after")
    def _base_is_pure(self) -> Self:
        if self.base and (self.start or self.train_on or self.synthetic is not None):
            raise ValueError("a base learns from generated text alone, from no other start")
        return self

    def base_options(self) -> dict[str, Any] | None:
        return {"base": True} if self.start == "base" else None

    def prepare(self, run: Run) -> None:
        mixed = _exports("train_on", self.train_on, run, "train")
        tested_on = _exports("test_on", self.test_on, run, "test")
        trains = self.base or mixed or has_photos(run.export, "train")
        # With no test split at all it is trained and not scored; a spoilt one is refused.
        tests = tested_on or has_photos(run.export, "test")
        if not trains or (not tests and run.export.items.filter(split="test").exists()):
            raise Conflict("untrainable", export_untrainable(run.export))
        run.mixed.set(mixed)
        run.tested_on.set(tested_on)
        kind, _, number = self.start.partition(":")
        if kind == "run":
            run.parent = _starts(run.created_by).filter(pk=number, model=run.model).first()
            if run.parent is None:
                raise InputError(f"start: run {number} is not a finished {run.model} run of yours.")
        elif kind == "weights":
            stored = StoredWeights.objects.filter(project=run.project_id, model=run.model)
            run.start_file = stored.filter(pk=number).first()
            if run.start_file is None:
                raise InputError(f"start: this project has no {run.model} weights {number}.")
        run.save()

    @classmethod
    def form_context(cls, export: Export, user: User) -> dict[str, Any]:
        frozen = Export.objects.filter(
            project__in=_administered(user), state=Export.State.SUCCEEDED
        )
        others = frozen.exclude(pk=export.pk).select_related("project").order_by("-pk")
        runs = _starts(user).select_related("export__project").order_by("-pk")
        offered = list(others[:_MOST_OFFERED])
        return {
            "runs": runs.defer("curve", "examples", "report")[:_MOST_OFFERED],
            "weights": StoredWeights.objects.filter(project=export.project_id).order_by("-pk"),
            "trainable": [other for other in offered if other.statistics["train"]["images"]],
            "testable": [other for other in offered if other.statistics["test"]["images"]],
        }


def _administered(user: User | None) -> QuerySet[Project]:
    """The command line, which has no user, may use every project."""
    if user is None or user.is_superuser:
        return Project.objects.all()
    return access.projects_of(user).filter(members__user=user, members__role=Role.ADMIN)


def _starts(user: User | None) -> QuerySet[Run]:
    return Run.objects.filter(project__in=_administered(user), state=Run.State.SUCCEEDED)


def _exports(option: str, names: list[str], run: Run, split: str) -> list[Export]:
    projects, found = _administered(run.created_by), []
    for name in names:
        project, number = projects.filter(name=name).first(), None
        owner, _, version = name.rpartition(":")
        if project is None and version.isdecimal() and len(version) < 10:
            project = projects.filter(name=owner).first() if owner else run.project
            number = int(version)
        if project is None:
            raise InputError(f"{option}: you administer no project called {owner or name}.")
        export = export_frozen(project, number)
        if not has_photos(export, split):
            raise InputError(
                f"{option}: {name_of(export)} has no usable photo in its {split} split."
            )
        found.append(export)
    return [export for export in dict.fromkeys(found) if export != run.export]


def name_of(export: Export) -> str:
    return f"{export.project.name}:{export.number}"
