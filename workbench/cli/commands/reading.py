from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from workbench.cli.commands import Json

app = Typer()


@app.command()
def read(
    paths: Annotated[list[Path], Argument(help="Photos: files, folders or zips.")],
    as_json: Json = False,
) -> None:
    """Find and read the words in photos. Needs no database."""
    from workbench.cli.reading import pre_labeller, read_paths

    read_paths(paths, pre_labeller(), as_json=as_json)
