"""`demo`."""

import sys

from annotator.jobs import job_counts
from annotator.models import Export, Job
from core.address import link
from ml.runs.models import Run
from ml.runs.services import runs_queue, training_unavailable
from textocr.progress import showing
from workbench.cli import output
from workbench.demo.work import demo_create


def add_demo(*, as_json: bool) -> None:
    with showing() as progress:
        project = demo_create(progress)
    if unavailable := training_unavailable():
        print(f"The demo has no reports. {unavailable}", file=sys.stderr)
    else:
        for export in Export.objects.filter(project=project).order_by("number"):
            runs_queue(export=export, models=Run.USUAL, preset="smoke", by=None)
        print("Queued four smoke runs, which take a few minutes in all.", file=sys.stderr)
    stages = job_counts(project.jobs.filter(kind=Job.Kind.MAIN))
    url = link(project.get_absolute_url())
    if as_json:
        output.print_json({"project": project.name, "url": url, "jobs": stages})
        return
    counted = ", ".join(f"{count} {state}" for state, count in stages.items())
    print(f"Added the project {project.name}, whose images are: {counted}.")
    print(f"With the workbench running, open {url}")
