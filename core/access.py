"""Who may see and do what in a project."""

from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest

from core import compiled
from core.errors import Forbidden, NotFound
from core.models import Project, Role, User


def signed_in(request: HttpRequest) -> User:
    """Middleware and DRF have already turned strangers away."""
    assert isinstance(request.user, User)
    return request.user


def role_of(user: User, project_id: int) -> Role | None:
    return Role.ADMIN if user.is_superuser else user.roles.get(project_id)


def require(user: User, project_id: int, needed: Role) -> Role:
    role = role_of(user, project_id)
    if role is None:
        raise NotFound
    if not role.covers(needed):
        raise Forbidden(f"This is for the project's {needed}s, and you are an {role}.")
    return role


def fetch[Row: Model](user: User, needed: Role, rows: QuerySet[Row], **lookup: Any) -> Row:
    """One row, a project or something in one, if the user has the role there."""
    try:
        row = rows.get(**lookup)
    except rows.model.DoesNotExist:  # type: ignore[attr-defined]
        raise NotFound from None
    require(user, row.pk if isinstance(row, Project) else row.serializable_value("project"), needed)
    return row


@compiled.first
def project_row(project_id: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project_id)


def project(user: User, needed: Role, project_id: int) -> Project:
    if not (found := project_row(project_id)):
        raise NotFound
    require(user, project_id, needed)
    return found


def projects_of(user: User) -> QuerySet[Project]:
    visible = Project.objects if user.is_superuser else Project.objects.filter(members__user=user)
    return visible.order_by("name")
