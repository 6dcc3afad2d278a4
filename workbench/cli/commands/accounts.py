from typing import Annotated

from typer import Argument, Option, Typer

from textocr.errors import InputError
from workbench.cli.commands import Json, opened

app = Typer()


@app.command()
def user(
    name: Annotated[str, Argument(help="The account is created if it is new.")],
    admin: Annotated[bool, Option("--admin", help="Make them a site admin.")] = False,
    token: Annotated[
        str | None, Option(metavar="LABEL", help="Make an API token, and print it instead.")
    ] = None,
    days: Annotated[int | None, Option(help="Until that token expires. Default: never.")] = None,
    tokens: Annotated[bool, Option("--tokens", help="List their tokens instead.")] = False,
    revoke: Annotated[str | None, Option(metavar="LABEL", help="Revoke a token instead.")] = None,
    as_json: Json = False,
) -> None:
    """Print a one-time link at which someone sets their password, or manage their API tokens."""
    looks_only = tokens + (revoke is not None)
    if looks_only and looks_only + (admin or token is not None) > 1:
        raise InputError("Give --tokens or --revoke by itself.")
    if days is not None and token is None:
        raise InputError("--days goes with --token.")
    with opened():
        from workbench.cli import accounts

        if tokens:
            accounts.list_tokens(name, as_json=as_json)
        elif revoke is not None:
            accounts.revoke_token(name, revoke, as_json=as_json)
        else:
            accounts.let_in(name, admin=admin, label=token, days=days, as_json=as_json)
