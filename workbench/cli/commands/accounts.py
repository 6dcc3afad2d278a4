from typing import Annotated

from typer import Argument, Option, Typer

from workbench.cli.commands import opened

app = Typer()


@app.command()
def user(
    name: Annotated[str, Argument(help="The account is created if it is new.")],
    admin: Annotated[bool, Option("--admin", help="Make them a site admin.")] = False,
) -> None:
    """Print a one-time link at which someone sets or resets their password."""
    with opened():
        from workbench.cli.accounts import print_password_link

        print_password_link(name, admin=admin)
