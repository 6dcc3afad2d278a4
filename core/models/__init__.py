from core.models import sign_ins, tokens, webhooks, workers
from core.models.activity import Activity
from core.models.people import Member, Project, Role, User
from core.models.tasks import Task

__all__ = [
    "Activity",
    "Member",
    "Project",
    "Role",
    "Task",
    "User",
    "sign_ins",
    "tokens",
    "webhooks",
    "workers",
]
