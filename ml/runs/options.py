"""The options that every run has."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from annotator.models import Export
from core.errors import Conflict
from core.models import User
from ml.runs.models import Run
from ml.runs.scenes import export_untrainable


class Options(BaseModel):
    """Forms and the command line give every value as text, so fields must accept that."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, lt=2**31)

    def fitted(self, export: Export, model: str) -> Self:
        """With the defaults that depend on the export or the model filled in."""
        return self

    def spotter_options(self) -> dict[str, Any] | None:
        """What the spotter that this run reads through must have been given; None needs none."""
        return None

    def base_options(self) -> dict[str, Any] | None:
        """Likewise for the base that it starts from."""
        return None

    def prepare(self, run: Run) -> None:
        """Check and complete the new row. An `InputError` undoes everything that was queued."""
        if reason := export_untrainable(run.export):
            raise Conflict("untrainable", reason)

    @classmethod
    def form_context(cls, export: Export, user: User) -> dict[str, Any]:
        """What the family's options template gets as `form`."""
        return {}
