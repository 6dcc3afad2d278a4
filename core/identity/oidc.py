"""OpenID Connect. People are known by issuer and subject: no address opens an account in use."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from core import accounts, activity, address
from core.errors import Conflict, Forbidden
from core.identity import links
from core.models import User
from core.models.sign_ins import Identity
from textocr.errors import InputError
from textocr.word import check_text

# One that can be a user name as it is. Beyond ASCII, two addresses could fold into one name.
_ADDRESS = re.compile(r"(?=.{3,150}$)[\w.+-]+@([\w.-]+)", re.ASCII)


@dataclass(frozen=True)
class Person:
    """As the provider vouches for them."""

    subject: str
    label: str
    email: str  # empty unless verified


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


@contextmanager
def _provider() -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError

    try:
        yield _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    except (AuthlibBaseError, InputError, OSError, KeyError, ValueError) as error:
        # Not on the page: anyone can put words into the address that the provider sends back to.
        logging.getLogger(__name__).warning("OpenID Connect failed: %r", error)
        raise Forbidden(
            f"Signing in with {settings.OIDC_NAME} was refused, or did not finish. Try again. "
            "The server's log has the cause."
        ) from None


def begin(request: HttpRequest) -> str:
    """Where to send the browser."""
    with _provider() as provider:
        return str(provider.authorize_redirect(request, address.link(reverse("provider-back"))).url)


def finish(request: HttpRequest) -> Person:
    with _provider() as provider:
        token = provider.authorize_access_token(request)
        claims = token["userinfo"] if "id_token" in token else {}
        subject = check_text(str(claims["sub"]))
        if "email" not in claims and "userinfo_endpoint" in provider.server_metadata:
            claims = provider.userinfo(token=token)
        email = check_text(str(claims.get("email") or ""))
        label = check_text(str(email or claims.get("preferred_username") or subject))
    return Person(subject, label, email if claims.get("email_verified") is True else "")


def identities_of(user: User) -> QuerySet[Identity]:
    return user.identities.filter(issuer=settings.OIDC_ISSUER)


def identity_link(*, user: User, person: Person) -> None:
    try:
        with transaction.atomic():
            user.identities.create(
                issuer=settings.OIDC_ISSUER, subject=person.subject, label=person.label
            )
            activity.record(user, f"Linked {person.label} at {settings.OIDC_NAME}")
    except IntegrityError:
        raise Forbidden(f"{person.label}, or {user.username}, is already linked.") from None


@transaction.atomic
def identity_unlink(user: User) -> None:
    if not user.has_usable_password():
        raise Conflict(
            "only_way_in", "You have no password. Ask a site admin for a link to set one."
        )
    if identities_of(user).delete()[0]:
        activity.record(user, f"Unlinked their sign-in at {settings.OIDC_NAME}")


@transaction.atomic
def account_of(person: Person) -> User:
    """Someone new from an allowed domain gets the account that is named by their address."""
    known = Identity.objects.filter(issuer=settings.OIDC_ISSUER, subject=person.subject)
    if identity := known.first():
        if not identity.user.is_active:
            raise Forbidden("Your account has been deactivated.")
        return identity.user
    domain = _ADDRESS.fullmatch(person.email)
    if domain and {"*", domain[1].lower()} & settings.OIDC_DOMAINS:
        user = accounts.user_ensure(username=person.email)
        if links.linkable(None).filter(links.UNCLAIMED, pk=user.pk).exists():
            identity_link(user=user, person=person)
            return user
    raise Forbidden(
        f"No account is linked to {person.label}. Open your invitation or, if you have a password, "
        f"sign in with it and link {settings.OIDC_NAME} on your account's page."
    )
