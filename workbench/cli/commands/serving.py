from typing import Annotated

from typer import Option, Typer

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
