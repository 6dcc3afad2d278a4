"""`user`."""

from core import accounts
from workbench import home

_HOST = "127.0.0.1"


def print_password_link(name: str, *, admin: bool) -> None:
    user = accounts.user_ensure(username=name)
    if admin:
        user.is_superuser = True
        user.save(update_fields=["is_superuser"])
    address = (
        home.ADDRESS.read_text() if home.ADDRESS.exists() else f"http://{_HOST}:{home.DEFAULT_PORT}"
    )
    print(address + accounts.password_path(user))
