"""What site admins do to accounts."""

from django.db import transaction
from django.db.models import Q, QuerySet

from core import accounts, activity
from core.errors import Conflict, Forbidden, NotFound
from core.models import Member, User
from core.projects import project_lock
from core.signals import member_removed


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden("This is for site admins.")


def people_for(by: User, search: str = "") -> QuerySet[User]:
    require_site_admin(by)
    return User.objects.filter(Q(username__icontains=search) | Q(email__icontains=search))


def person_get(by: User, user_id: int) -> User:
    if person := people_for(by).filter(pk=user_id).first():
        return person
    raise NotFound


@transaction.atomic
def person_add(*, username: str, by: User) -> User:
    if taken := accounts.user_named(username):
        raise Conflict("name_taken", f"There is already an account called {taken.username}.")
    person = accounts.user_ensure(username=username)
    activity.record(by, f"Created the account {person.username}")
    return person


@transaction.atomic
def person_set(*, user_id: int, active: bool, site_admin: bool, by: User) -> User:
    if user_id == by.pk:
        raise Conflict("own_account", "Ask another site admin to change your own account.")
    # Both are locked, so that two admins cannot each remove the other and leave none.
    pair = User.objects.filter(pk__in=(user_id, by.pk)).order_by("pk")
    locked = {user.pk: user for user in pair.select_for_update(no_key=True)}
    if not (locked[by.pk].is_superuser and locked[by.pk].is_active):
        raise Forbidden("You are no longer a site admin.")
    person, name = locked[user_id], locked[user_id].username
    if site_admin != person.is_superuser:
        deed = f"Made {name} a site admin" if site_admin else f"Ended {name}'s time as a site admin"
        activity.record(by, deed)
    if active != person.is_active:
        (_start_afresh if active else _release_work)(person)
        activity.record(by, f"{'Reactivated' if active else 'Deactivated'} {name}")
    person.is_active, person.is_superuser = active, site_admin
    person.save()
    return person


def _release_work(person: User) -> None:
    for project_id in person.memberships.order_by("project").values_list("project", flat=True):
        project_lock(project_id)
        member_removed.send(Member, project_id=project_id, user_id=person.pk)


def _start_afresh(person: User) -> None:
    """It may have been deactivated because someone else had got in."""
    person.set_unusable_password()  # which also ends its sessions
    person.email = ""
    person.identities.all().delete()
    person.tokens.all().delete()
