"""`suspects`."""

from itertools import takewhile

from audit import suspects
from core.projects import project_named
from ml.assist import checking
from workbench.cli import output


def print_suspects(name: str, *, as_json: bool) -> None:
    project = project_named(name)
    with output.progress() as progress:
        checking.project_check(project.pk, progress)
    listed = suspects.suspects_listed(project.pk)
    if as_json:
        output.print_json({"suspects": list(listed)})
        return
    doubtful = list(takewhile(lambda suspect: suspect["score"] >= suspects.SHOWN, listed))
    for one in doubtful:
        # As Python literals, so that no control character reaches the terminal.
        about = f"{one['image']!r} {one['text']!r} {one['detail']!r}"
        print(f"{one['score']:.2f} {one['reason']:<10} {about}")
    print(f"Suspects: {len(doubtful):,}. With --json, every word is listed.")
