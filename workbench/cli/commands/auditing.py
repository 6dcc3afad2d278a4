from typer import Typer

from workbench.cli.commands import Json, Project, opened

app = Typer()


@app.command()
def suspects(project: Project, as_json: Json = False) -> None:
    """Score every submitted and accepted word, and list them worst first."""
    with opened():
        from workbench.cli.auditing import print_suspects

        print_suspects(project, as_json=as_json)
