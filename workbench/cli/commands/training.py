from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from workbench.cli.commands import Json, Project, opened

app = Typer()


@app.command()
def train(
    project: Project,
    model: Annotated[
        list[str],
        Option(
            help="spotter, crnn, rosetta, starnet, attn, pixelm4c or captioner. May be repeated."
        ),
    ],
    preset: Annotated[str, Option(help="smoke, small or paper.")] = "small",
    option: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="See docs/models.md. May be repeated.")
    ] = None,
    weights: Annotated[Path | None, Option(help="Start from a run's downloaded weights.")] = None,
    export: Annotated[int | None, Option(help="The version. Default: the newest.")] = None,
    as_json: Json = False,
) -> None:
    """Train and evaluate models on an export, and follow them to the end."""
    with opened():
        from workbench.cli.training import train_and_follow

        train_and_follow(project, model, preset, option or [], weights, export, as_json=as_json)
