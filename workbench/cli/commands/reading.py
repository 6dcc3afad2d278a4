from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from workbench.cli.commands import Json, opened

app = Typer()


@app.command()
def read(
    paths: Annotated[list[Path], Argument(help="Photos: files, folders or zips.")],
    run: Annotated[int | None, Option(help="Read with this run's spotter.")] = None,
    as_json: Json = False,
) -> None:
    """Find and read the words in photos, with the pre-labeller or a trained spotter."""
    from ml.requirements import training_check
    from workbench.cli.reading import pre_labeller, read_paths

    if run is None:
        spot = pre_labeller()
    else:
        training_check()
        with opened():
            spot = import_module("ml.runs.reading").run_reader(run)  # only this loads torch
    read_paths(paths, spot, as_json=as_json)
