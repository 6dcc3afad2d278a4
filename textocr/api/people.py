from typing import TypedDict


class PersonInfo(TypedDict):
    """`linked` names them at the OpenID Connect provider. `url` is a page for site admins."""

    id: int
    username: str
    email: str
    active: bool
    site_admin: bool
    has_password: bool
    linked: str | None
    last_sign_in: str | None
    url: str


class AccountLink(TypedDict):
    """It works once, for three days."""

    link: str


class Mailed(TypedDict):
    to: str


class AddressSet(TypedDict):
    """`url` is the page of your account."""

    email: str
    url: str
