from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from workbench.cli.commands import Json

app = Typer()


@app.command()
def backup(
    file: Annotated[Path, Argument(help="The file to write. It must be new.")],
    as_json: Json = False,
) -> None:
    """Save the database and all files as they are at one moment, while people work."""
    from workbench.cli.backups import back_up

    back_up(file, as_json=as_json)


@app.command()
def restore(file: Annotated[Path, Argument(help="A backup.")], as_json: Json = False) -> None:
    """Bring a backup back, into an empty data folder or database."""
    from workbench.cli.backups import restore_from

    restore_from(file, as_json=as_json)
