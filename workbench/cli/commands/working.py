from typing import Annotated

from typer import Option, Typer

from workbench.cli.commands import opened

app = Typer()


@app.command()
def worker(
    queue: Annotated[list[str], Option(help="default, assist or gpu. May be repeated.")],
) -> None:
    """Run a Celery worker for the named queues."""
    with opened():
        from workbench.cli.working import serve_queues

        serve_queues(queue)
