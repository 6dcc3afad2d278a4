"""API tokens. A secret is 256 random bits, so a quick hash hides it as well as a slow one."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from core import activity
from core.errors import Conflict
from core.models import User
from core.models.tokens import Token
from textocr.errors import InputError

_PREFIX = "textocr_"  # so that a scanner can know one that has leaked
MOST_DAYS = 3650


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


@transaction.atomic
def token_create(*, user: User, name: str, days: int | None, by: User | None) -> tuple[Token, str]:
    """The token, and its secret. With no `days` it lasts until it is revoked."""
    name = name.strip()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise InputError("A token's name must be 1 to 100 printable characters.")
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise InputError(f"A token can last 1 to {MOST_DAYS:,} days, or have no limit.")
    if not user.is_active:
        raise Conflict("deactivated", f"{user.username} is deactivated, so no token would work.")
    secret = _PREFIX + secrets.token_hex(32)
    made = {
        "digest": _digest(secret),
        "hint": secret[: len(_PREFIX) + 4],
        "expires_at": days and timezone.now() + timedelta(days=days),
    }
    token, created = Token.objects.get_or_create(user=user, name=name, defaults=made)
    if not created:
        raise Conflict("name_taken", f"{user.username} already has a token called {name}.")
    activity.record(by, f"Made the token {name} for {user.username}")
    return token, secret


@transaction.atomic
def token_revoke(*, token: Token, by: User | None) -> None:
    token.delete()
    activity.record(by, f"Revoked the token {token.name} of {token.user.username}")


def token_describe(token: Token) -> dict[str, Any]:
    shown = "id", "name", "hint", "created_at", "expires_at", "used_at"
    return {name: getattr(token, name) for name in shown}


def token_user(secret: str) -> User | None:
    """Whose it is, if it works. One query, which writes at most once a minute and never waits."""
    tokens = Token._meta.db_table
    found = User.objects.raw(
        f"""WITH found AS (
                SELECT token.id AS token_id, person.*
                FROM {tokens} AS token JOIN {User._meta.db_table} AS person ON person.id = user_id
                WHERE digest = %s AND is_active AND coalesce(expires_at > now(), true)
            ), noted AS (
                UPDATE {tokens} SET used_at = now() WHERE id = (
                    SELECT id FROM {tokens} WHERE id = (SELECT token_id FROM found)
                    AND coalesce(used_at < now() - interval '1 minute', true)
                    FOR UPDATE SKIP LOCKED
                )
            )
            SELECT * FROM found""",
        [_digest(secret)],
    )
    return next(iter(found), None)
