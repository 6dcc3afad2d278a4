"""Each command's arguments and help. It imports the rest when it runs, so that --help is quick."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Project = Annotated[str, Argument(help="The project's name.")]
Paths = Annotated[list[Path], Argument(help="Photos and labels: files, folders or zips.")]
Folder = Annotated[Path, Option("--out", help="The folder to write.")]
Format = Annotated[str, Option("--format", help="Settles a doubt about the labels.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def opened() -> AbstractContextManager[None]:
    """The data folder and its database, for as long as a command needs them."""
    from workbench.startup import workbench_open

    return workbench_open()
