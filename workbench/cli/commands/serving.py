from typing import Annotated

from typer import Argument, Option, Typer

from workbench.cli.commands import opened
from workbench.home import DEFAULT_PORT

app = Typer()


@app.command()
def up(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
) -> None:
    """Run the database, the web server and the workers, on loopback, until Ctrl-C."""
    with opened():
        from workbench.cli.serving import serve

        serve(port)


@app.command()
def worker(
    queue: Annotated[list[str], Option(help="default, assist or gpu. May be repeated.")],
) -> None:
    """Run a Celery worker for the named queues."""
    with opened():
        from workbench.cli.serving import serve_queues

        serve_queues(queue)


@app.command()
def user(
    name: Annotated[str, Argument(help="The account is created if it is new.")],
    admin: Annotated[bool, Option("--admin", help="Make them a site admin.")] = False,
) -> None:
    """Print a one-time link at which someone sets or resets their password."""
    with opened():
        from workbench.cli.serving import print_password_link

        print_password_link(name, admin=admin)
