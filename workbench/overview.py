"""A project at a glance, which draws on several apps."""

from annotator.jobs import job_counts
from annotator.models import Job
from audit import exams
from audit.issues import jobs_corrected
from audit.models import Policy
from core import access
from core.api import Answer, endpoint
from core.endpoints.projects import describe_project
from core.models import Role, User
from ml.runs.answering.asks import runs_askable
from textocr.api.accounts import Overview

_MOST_LISTED = 100


@endpoint("GET", Role.ANNOTATOR)
def project_detail(user: User, project_id: int) -> Answer[Overview]:
    """Where a project's images stand, and your own work."""
    project = access.project(user, Role.ANNOTATOR, project_id)
    role = access.require(user, project_id, Role.ANNOTATOR)
    main = project.jobs.filter(kind=Job.Kind.MAIN)
    own = project.jobs.filter(assignee=user)
    feedback = {
        "returned": own.filter(state=Job.State.RETURNED).order_by("image"),
        "corrected": jobs_corrected(project_id, user),
    }
    return {
        **describe_project(project),
        "role": role,
        # They would move after real work, and not after hidden gold.
        "counts": job_counts(main) if role.covers(Role.AUDITOR) else None,
        "own": job_counts(own),
        "exam_due": exams.exam_is_due(Policy.of(project_id), user),
        **{
            k: list(jobs.values_list("pk", flat=True)[:_MOST_LISTED])
            for k, jobs in feedback.items()
        },
        "askable": runs_askable(project_id).values_list("pk", flat=True).first(),
    }
