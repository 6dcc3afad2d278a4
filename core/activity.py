"""The log of who did what. Changes of a job's state have a record of their own."""

from core.models import Activity, User


def record(by: User | None, text: str, *, project_id: int | None = None) -> None:
    """Call in the transaction that does the deed, with a text such as "Made ann an auditor".

    `by` is None for a command or the workbench itself. With no project, only site admins see it.
    """
    Activity.objects.create(by=by, text=text, project_id=project_id)
