"""Projects and their members."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Model

from core import accounts, activity
from core.errors import Conflict, Forbidden
from core.models import Member, Project, Role, User
from core.signals import member_removed
from textocr.errors import InputError


@transaction.atomic
def project_ensure(*, name: str, by: User | None = None) -> tuple[Project, bool]:
    """The project of this name, and whether it is new."""
    name = name.strip()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise InputError("A project's name must be 1 to 100 printable characters.")
    project, created = Project.objects.get_or_create(name=name)
    if created:
        activity.record(by, "Created the project", project_id=project.pk)
    return project, created


def project_named(name: str) -> Project:
    if project := Project.objects.filter(name=name.strip()).first():
        return project
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
    raise InputError(f"There is no project {name!r}. Projects: {names or 'none yet'}.")


@transaction.atomic
def project_create(*, name: str, by: User) -> Project:
    if not by.is_superuser:
        raise Forbidden("Only a site admin can create a project.")
    project, created = project_ensure(name=name, by=by)
    if not created:
        raise Conflict("name_taken", f"There is already a project called {project.name}.")
    Member.objects.create(project=project, user=by, role=Role.ADMIN)
    return project


def member_names(project: Project) -> list[str]:
    return list(project.members.order_by("user__username").values_list("user__username", flat=True))


def project_lock(project_id: int) -> None:
    """Until this transaction ends, keep out other imports, freezes and changes of members."""
    Project.objects.select_for_update(no_key=True).get(pk=project_id)


@transaction.atomic
def member_set(*, project: Project, username: str, role: Role, by: User) -> Member:
    project_lock(project.pk)
    user = accounts.user_ensure(username=username)
    _refuse_own_change(user, by)
    if not project.members.filter(user=user, role=role).exists():
        activity.record(by, f"Made {user.username} an {role}", project_id=project.pk)
    return Member.objects.update_or_create(project=project, user=user, defaults={"role": role})[0]


@transaction.atomic
def member_remove(*, member: Member, by: User) -> None:
    """Their work stays. What they were holding goes back to the queue."""
    project_lock(member.project_id)
    _refuse_own_change(member.user, by)
    member.delete()
    activity.record(by, f"Removed {member.user.username}", project_id=member.project_id)
    member_removed.send(Member, project_id=member.project_id, user_id=member.user_id)


@transaction.atomic
def settings_save(row: Model, fields: Mapping[str, object], *, title: str, by: User) -> None:
    """Set these fields of a row whose key is its project, and record which have changed."""
    changes = []
    for name, value in fields.items():
        if (old := getattr(row, name)) != value:
            changes.append(f"{name.replace('_', ' ')} from {old} to {value}".lower())
            setattr(row, name, value)
    if changes:
        row.save()
        activity.record(by, f"Changed {title}: {', '.join(changes)}", project_id=row.pk)


def _refuse_own_change(user: User, by: User) -> None:
    if user == by and not by.is_superuser:
        raise Conflict("own_role", "Ask another admin to change your own role.")
