"""One-time links at which someone takes up an account, or gets back into it.

A link names who made it, and works only while they could make it again. So it dies when the account
gains access that its maker lacks, or its maker loses some.
"""

from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core import signing
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from core.errors import Conflict
from core.models import Member, Role, User
from core.models.tokens import Token

_LIFE = timedelta(days=3)
_SALT = "account link"
# Nobody has ever had a way into the account.
UNCLAIMED = Q(
    ~Exists(Token.objects.filter(user=OuterRef("pk"))),
    password__startswith=UNUSABLE_PASSWORD_PREFIX,
    last_login=None,
)


@dataclass(frozen=True)
class Link:
    user: User
    by: User | None  # None for a command
    email: str  # to which it was mailed, if it was


def linkable(by: User | None) -> QuerySet[User]:
    """A project's admin may only invite, and only to projects that are all their own."""
    active = User.objects.filter(is_active=True)
    if by is None or by.is_superuser:
        return active
    own = Member.objects.filter(user=by, role=Role.ADMIN).values("project")
    theirs = Member.objects.filter(user=OuterRef("pk"))
    return active.filter(
        UNCLAIMED,
        Exists(theirs.filter(project__in=own)),
        ~Exists(theirs.exclude(project__in=own)),
        is_superuser=False,
    )


def invitable(by: User) -> QuerySet[User]:
    """Never a site admin, whose link `by` could get with a token and use once that was revoked."""
    return linkable(by).filter(UNCLAIMED, is_superuser=False)


def invitation(*, user: User, by: User) -> str | None:
    """The path at which the account is first taken up, if it is not yet and `by` may have it."""
    return path(user, by=by) if invitable(by).filter(pk=user.pk).exists() else None


def path(user: User, *, by: User | None, email: str = "") -> str:
    if not user.is_active:
        raise Conflict("deactivated", f"{user.username} is deactivated, so no link would work.")
    token = signing.dumps([user.pk, by and by.pk, email, _state(user)], salt=_SALT)
    return reverse("set-password", args=[urlsafe_base64_encode(str(user.pk).encode()), token])


def opened(token: str | None) -> Link | None:
    try:
        user_id, by_id, email, state = signing.loads(token or "", salt=_SALT, max_age=_LIFE)
    except signing.BadSignature:
        return None
    people = User.objects.filter(is_active=True).in_bulk([user_id, by_id or user_id])
    if {user_id, by_id or user_id} - people.keys():
        return None
    user, by = people[user_id], people.get(by_id)
    allowed = by == user or linkable(by).filter(pk=user_id).exists()
    return Link(user, by, email) if allowed and constant_time_compare(state, _state(user)) else None


def _state(user: User) -> str:
    """Using a link changes this, as does signing in."""
    signed_in = user.last_login and user.last_login.timestamp()
    facts = f"{user.password} {signed_in} {user.email}"
    return salted_hmac(_SALT, facts, algorithm="sha256").hexdigest()[:16]
