"""`suspects`."""

import sys

import orjson

from audit import suspects
from core.projects import project_named
from ml.assist import checking
from textocr.progress import showing


def print_suspects(name: str, *, as_json: bool) -> None:
    project = project_named(name)
    with showing("Scoring images") as progress:
        checking.project_check(project.pk, progress)
    if as_json:
        # Piece by piece, as there may be millions.
        out = sys.stdout.buffer
        out.write(b'{"suspects":[')
        for n, suspect in enumerate(suspects.suspects_listed(project.pk)):
            out.write(b"," * bool(n) + orjson.dumps(suspect))
        out.write(b"]}\n")
        return
    count = 0
    for one in suspects.suspects_listed(project.pk, doubtful_only=True):
        # As Python literals, so that no control character reaches the terminal.
        about = f"{one['image']!r} {one['text']!r} {one['detail']!r}"
        print(f"{one['score']:.2f} {one['reason']:<10} {about}")
        count += 1
    print(f"Suspects: {count:,}. With --json, every word is listed.")
