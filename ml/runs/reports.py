"""Reading a run's report, on its page or through the API."""

from typing import Any

from core import access
from core.models import Role, User
from ml.runs import families, services
from ml.runs.models import Run


def run_readable(user: User, run_id: int) -> Run:
    run = access.fetch(user, Role.ANNOTATOR, Run.objects.all(), pk=run_id)
    access.require(user, run.project_id, families.part(run.family, "report").READERS)
    return run


def report_describe(run: Run) -> dict[str, Any]:
    return {
        **services.run_describe(run),
        "summary": families.part(run.family, "report").summary(run) if run.metrics else [],
        **{name: getattr(run, name) for name in ("report", "examples", "curve", "validation")},
    }
