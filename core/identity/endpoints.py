from django.conf import settings
from django.urls import reverse
from pydantic import BaseModel, Field
from rest_framework.request import Request

from core import access, activity, address, paging
from core.api import Answer, Body, Query, Text, endpoint
from core.errors import Conflict, Forbidden
from core.identity import links, mail, oidc, people, throttle
from core.identity.signing_in import password_check
from core.models import Member, Role, User
from textocr.api.common import Page
from textocr.api.people import AccountLink, AddressSet, Mailed, PersonInfo


class PeopleSearch(paging.Paging):
    search: Text = Field("", description="Part of a name or an address.")


class NewPerson(BaseModel):
    username: Text


class Standing(BaseModel):
    active: bool
    site_admin: bool


class Recipient(BaseModel):
    email: Text


class NewAddress(Recipient):
    password: Text


class Confirmation(BaseModel):
    token: Text


def _describe(person: User) -> Answer[PersonInfo]:
    linked = (one.label for one in person.identities.all() if one.issuer == settings.OIDC_ISSUER)
    return {
        "id": person.pk,
        "username": person.username,
        "email": person.email,
        "active": person.is_active,
        "site_admin": person.is_superuser,
        "has_password": person.has_usable_password(),
        "linked": next(linked, None),
        "last_sign_in": person.last_login,
        "url": reverse("person", args=[person.pk]),
    }


@endpoint("GET")
def account_get(user: User) -> Answer[PersonInfo]:
    """Your own account."""
    return _describe(user)


@endpoint("POST", status=202)
def address_propose(request: Request, user: User, body: Body[NewAddress]) -> Answer[Mailed]:
    """Mail a link to a new address of yours, at which you confirm it."""
    wanted = body()
    password_check(request, wanted.password)
    throttle.mail_attempt(request, f"for {user.pk}")
    mail.address_propose(user=user, email=wanted.email.strip())
    return {"to": wanted.email.strip()}


@endpoint("PUT")
def address_confirm(user: User, body: Body[Confirmation]) -> Answer[AddressSet]:
    """Set your address, with the token in the link that was mailed to it."""
    mail.address_set(user=user, email=mail.address_proposed(user, body().token))
    return {"email": user.email, "url": reverse("account")}


@endpoint("DELETE")
def address_remove(user: User) -> None:
    """Remove your address."""
    mail.address_set(user=user, email="")


@endpoint("DELETE")
def identity_unlink(user: User) -> None:
    """Stop signing in through the OpenID Connect provider. You must have a password."""
    oidc.identity_unlink(user)


@endpoint("GET")
def person_list(
    request: Request, user: User, query: Query[PeopleSearch]
) -> Answer[Page[PersonInfo]]:
    """Every account. For site admins."""
    people.require_site_admin(user)
    wanted = query()
    found = people.people_for(user, wanted.search).prefetch_related("identities")
    return paging.by_id(request, wanted, found, _describe)


@endpoint("POST", status=201)
def person_add(user: User, body: Body[NewPerson]) -> Answer[PersonInfo]:
    """Create an account, with no password and in no project. For site admins."""
    people.require_site_admin(user)
    return _describe(people.person_add(username=body().username, by=user))


@endpoint("GET")
def person_get(user: User, user_id: int) -> Answer[PersonInfo]:
    """One account. For site admins."""
    return _describe(people.person_get(user, user_id))


@endpoint("PUT")
def person_set(
    request: Request, user: User, user_id: int, body: Body[Standing]
) -> Answer[PersonInfo]:
    """Deactivate an account, or make it a site admin's. For site admins.

    One that is made active again has lost its password, address, linked sign-in and tokens.
    That, and making a site admin, need a browser's session.
    """
    person, wanted = people.person_get(user, user_id), body()
    if wanted.site_admin and not person.is_superuser:
        _refuse_token(request, "make a site admin")
    if wanted.active and not person.is_active:
        _refuse_token(request, "make an account active again")
    return _describe(people.person_set(user_id=user_id, by=user, **dict(wanted)))


def _refuse_token(request: Request, deed: str) -> None:
    """Or whoever had a site admin's token could keep that power after it was revoked."""
    if request.auth:
        raise Forbidden(f"A token cannot {deed}. Use the People page, or `textocr user`.")


def _linkable(request: Request, by: User, user_id: int) -> User:
    person = people.person_get(by, user_id)
    if not links.invitable(by).filter(pk=user_id).exists():
        _refuse_token(request, "get a link to a site admin's account, or to one that is in use")
    return person


@endpoint("POST")
def person_link(request: Request, user: User, user_id: int) -> Answer[AccountLink]:
    """A link at which someone sets or resets their password. For site admins.

    A token gets one only for an account that is not yet in use.
    """
    person = _linkable(request, user, user_id)
    link = address.link(links.path(person, by=user))
    activity.record(user, f"Made a link for {person.username}")
    return {"link": link}


@endpoint("POST")
def person_mail(
    request: Request, user: User, user_id: int, body: Body[Recipient]
) -> Answer[Mailed]:
    """Mail such a link. The address becomes the account's once it is used. For site admins."""
    person, to = _linkable(request, user, user_id), body().email.strip()
    mail.link_send(user=person, by=user, to=to)
    return {"to": to}


@endpoint("POST", Role.ADMIN)
def invitation_mail(user: User, member_id: int, body: Body[Recipient]) -> Answer[Mailed]:
    """Mail a new member's invitation. The address becomes the account's once it is used."""
    member = access.fetch(user, Role.ADMIN, Member.objects.all(), pk=member_id)
    to = body().email.strip()
    if not links.invitation(user=member.user, by=user):
        raise Conflict(
            "no_invitation", "This account is in use, or in a project that is not yours."
        )
    mail.link_send(user=member.user, by=user, to=to, project_id=member.project_id)
    return {"to": to}
