"""`user`."""

from datetime import datetime

from django.db import transaction

from core import accounts, activity, address, tokens
from core.identity import links
from core.models import User
from textocr.errors import InputError
from workbench.cli.output import print_json


def let_in(name: str, *, admin: bool, label: str | None, days: int | None, as_json: bool) -> None:
    """With a link to set a password or, given a `label`, with a token."""
    with transaction.atomic():
        user = accounts.user_ensure(username=name)
        if admin and not user.is_superuser:
            user.is_superuser = True
            user.save(update_fields=["is_superuser"])
            activity.record(None, f"Made {user.username} a site admin")
        if label is None:
            kind, key = "link", address.link(links.path(user, by=None))
            activity.record(None, f"Printed a link that sets the password of {user.username}")
        else:
            kind, (_, key) = "token", tokens.token_create(user=user, name=label, days=days, by=None)
    if as_json:
        print_json({kind: key})
    else:
        print(key)


def _existing(name: str) -> User:
    if user := User.objects.filter(username__iexact=name.strip()).first():
        return user
    raise InputError(f"There is no user {name!r}.")


def _day(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d}" if moment else "never"


def list_tokens(name: str, *, as_json: bool) -> None:
    own = _existing(name).tokens.order_by("pk")
    if as_json:
        print_json({"tokens": list(map(tokens.token_describe, own))})
        return
    for token in own:
        ends = f"{'expired' if token.expired else 'expires'} {_day(token.expires_at)}"
        print(f"{token.name} ({token.hint}…): last used {_day(token.used_at)}, {ends}")
    if not own:
        print(f"{name} has no token.")


def revoke_token(name: str, label: str, *, as_json: bool) -> None:
    own = {token.name: token for token in _existing(name).tokens.order_by("pk")}
    if not (token := own.get(label.strip())):
        raise InputError(f"{name} has no token {label!r}. Tokens: {', '.join(own) or 'none'}.")
    tokens.token_revoke(token=token, by=None)
    if as_json:
        print_json({"revoked": token.name})
    else:
        print(f"Revoked {token.name}.")
