"""Every page and API operation, on the demo and on a project of TextOCR's size.

Figures are the median and the worst of five rounds, in milliseconds, slowest first.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import full_size, tour
from benchmarks.installation import Installation, wait_until
from benchmarks.timing import Clock
from benchmarks.visitor import Visitor

_ROUNDS = 5
# Pages that take a one-time link or a form, or that a flow opens while it has their id.
_NOT_PLAIN = ("/setup/", "/sign-", "/password/{", "/password/forgotten/")


def projects_make(textocr: Installation, scratch: Path) -> list[str]:
    """The demo is project 1 and the full size is 2. Returns the routes of all pages."""
    textocr.json("demo")
    more = list(full_size.records([full_size.COPIES]))
    parts = {
        "accepted": full_size.records(range(full_size.COPIES)),
        "submitted": more[::2],
        "draft": more[1::2],
    }
    for state, records in parts.items():
        textocr.json(
            "import", "Full", full_size.labels_write(records, scratch / state), "--as", state
        )
    textocr.json("import", "Stand-in", full_size.stand_in(scratch / "stand-in.jpg"))
    inside = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.inside", "Full"],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"TEXTOCR_HOME": str(textocr.home)},
    )
    return list(json.loads(inside))


def project_time(
    textocr: Installation, url: str, project_id: int, pages: list[str], photo: bytes
) -> dict[str, Any]:
    clock, ids = Clock(), {"project_id": project_id, "own": f"{url}/sign-in/"}
    admin = Visitor(url, clock, ids).join(textocr, "admin", "--admin")
    auditor, annotator = (
        Visitor(url, clock, ids).join(textocr, name) for name in ("auditor", "annotator")
    )
    tour.prepare(admin, photo)
    for _ in range(_ROUNDS):
        tour.annotate(annotator)
        tour.audit(auditor, annotator)
        wait_until(lambda: any(f["suspect"]["proposal"] for f in auditor("suspect_list")["items"]))
        tour.doubt(auditor)
        tour.write(admin, annotator)
        tour.manage(admin, photo)
        tour.read(admin, [page for page in pages if not page.startswith(_NOT_PLAIN)])
        tour.sign_in_again(auditor, "auditor")
    tour.act_on_all(admin)

    medians = {name: statistics.median(times) for name, times in clock.milliseconds.items()}
    timed = {part for name in medians for part in name.split()}
    return {
        "not_timed": sorted({*pages, *admin.operations} - timed),
        "milliseconds": {
            name: f"{medians[name]:.0f} / {max(clock.milliseconds[name]):.0f}"
            for name in sorted(medians, key=medians.__getitem__, reverse=True)
        },
    }


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        textocr = Installation(scratch / "home", {"TEXTOCR_WEBHOOK_NETWORKS": "127.0.0.1"})
        pages = projects_make(textocr, scratch)
        photo = (scratch / "stand-in.jpg").read_bytes()
        with textocr.up() as server:
            return {
                size: project_time(textocr, server.url, number, pages, photo)
                for number, size in enumerate(("small", "full"), start=1)
            }
