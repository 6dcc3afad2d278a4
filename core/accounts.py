"""Accounts. Nobody is given a password: each person sets their own through a one-time link."""

import unicodedata

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Lower
from django.db.models.lookups import Exact
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from core.errors import NotFound
from core.models import User
from textocr.errors import InputError


def _setup_token() -> str | None:
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()


def setup_path() -> str | None:
    """Where the first admin is created, until there is one."""
    return reverse("setup", args=[token]) if (token := _setup_token()) else None


def setup_check(token: str) -> None:
    expected = _setup_token()
    if not expected or not constant_time_compare(token, expected):
        raise NotFound


@transaction.atomic
def first_admin_save(*, user: User, token: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK {User._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")
    setup_check(token)
    user.is_superuser = True
    user.save()


def _normal(username: str) -> str:
    return unicodedata.normalize("NFKC", username.strip())


def _namesakes(username: str) -> QuerySet[User]:
    # As the constraint compares them. `iexact` folds some letters another way.
    return User.objects.filter(Exact(Lower("username"), Lower(Value(username))))


def user_named(username: str) -> User | None:
    return _namesakes(_normal(username)).first()


def user_ensure(*, username: str) -> User:
    """The account of this name, made with no password if it is new."""
    username = _normal(username)
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise InputError(f"Username: {error.messages[0]}") from None
    defaults = {"username": username, "password": make_password(None)}
    return _namesakes(username).get_or_create(defaults=defaults)[0]
