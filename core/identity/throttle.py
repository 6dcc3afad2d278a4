"""Limits on guessing passwords and on sending mail.

A browser in which someone has signed in before has an allowance of its own. So strangers can use up
what is allowed for a name without keeping its owner out.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from core.errors import Conflict
from core.models import User
from core.models.sign_ins import Attempts

WINDOW = timedelta(minutes=15)
IN_KNOWN_BROWSER, OF_NAME_FROM_NETWORK, OF_NAME, FROM_NETWORK = 10, 5, 25, 100
MAILS_TO_PERSON, MAILS_FROM_NETWORK = 3, 20
_KNOWN_FOR = timedelta(days=365)
_COUNT = f"""
    INSERT INTO {Attempts._meta.db_table} AS old
    VALUES (%(key)s, 1, now() + make_interval(secs => %(seconds)s))
    ON CONFLICT (key) DO UPDATE SET
        count = CASE WHEN old.until > now() THEN old.count + 1 ELSE 1 END,
        until = CASE WHEN old.until > now() THEN old.until ELSE excluded.until END
    RETURNING count, until - now()
"""


def _key(*parts: object) -> str:
    """Hashed, as a name that was typed may be someone's password."""
    return salted_hmac("attempts", repr(parts), algorithm="sha256").hexdigest()


def client_of(request: HttpRequest) -> str:
    """An IPv6 client has a whole /64 to choose from."""
    try:
        address = ip_address(request.META["REMOTE_ADDR"])
    except ValueError:
        return "an unknown address"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)


@transaction.atomic
def _spend(allowances: dict[str, int]) -> None:
    """One of each or, if any is used up, none."""
    with connection.cursor() as cursor:
        for key in sorted(allowances):
            cursor.execute(_COUNT, {"key": key, "seconds": WINDOW.total_seconds()})
            count, left = cursor.fetchone()
            if count > allowances[key]:
                minutes = math.ceil(left / timedelta(minutes=1))
                raise Conflict("throttled", f"Too many tries. Wait {minutes} min, and try again.")


@contextmanager
def password_attempt(request: HttpRequest, who: User | str) -> Iterator[None]:
    """Counted beforehand, so that guesses sent at once gain nothing. Raise if it is wrong."""
    name, client = who.pk if isinstance(who, User) else who.lower(), client_of(request)
    if isinstance(who, User) and (request.user == who or _is_known(request, who)):
        allowances = {_key("known", name): IN_KNOWN_BROWSER}
    else:
        allowances = {
            _key("name", name, client): OF_NAME_FROM_NETWORK,
            _key("name", name): OF_NAME,
            _key("network", client): FROM_NETWORK,
        }
    _spend(allowances)
    yield
    for key in allowances:
        Attempts.objects.filter(key=key, count__gt=0).update(count=F("count") - 1)


def mail_attempt(request: HttpRequest, about: str) -> None:
    _spend(
        {
            _key("mail", about.lower()): MAILS_TO_PERSON,
            _key("mail from", client_of(request)): MAILS_FROM_NETWORK,
        }
    )


def _cookie() -> str:
    return f"{settings.SESSION_COOKIE_NAME}-known"


def _is_known(request: HttpRequest, user: User) -> bool:
    salt = user.get_session_auth_hash()
    return bool(request.get_signed_cookie(_cookie(), None, salt, _KNOWN_FOR))


def browser_remember(response: HttpResponse, user: User) -> None:
    """Until the password changes."""
    response.set_signed_cookie(
        _cookie(),
        str(user.pk),
        user.get_session_auth_hash(),
        max_age=_KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def attempts_clear() -> None:
    over = Attempts.objects.filter(until__lt=Now())
    with transaction.atomic():
        Attempts.objects.filter(pk__in=over.select_for_update(skip_locked=True)).delete()
