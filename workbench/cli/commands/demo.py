from typer import Typer

from workbench.cli.commands import Json, opened

app = Typer()


@app.command()
def demo(as_json: Json = False) -> None:
    """Add a project of generated scenes, with work at every stage."""
    with opened():
        from workbench.cli.demo import add_demo

        add_demo(as_json=as_json)
