"""`train`."""

import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from annotator.exports import export_frozen
from core import activity, workers
from core.errors import Conflict
from core.projects import project_named
from ml.requirements import training_lacks
from ml.runs import families, services
from ml.runs.experiments.stored_weights import weights_store
from ml.runs.models import Run
from textocr.errors import InputError
from textocr.progress import showing
from workbench.cli import output
from workbench.embedded.children import children


def train_and_follow(
    name: str,
    models: list[str],
    preset: str,
    options: list[str],
    weights: Path | None,
    number: int | None,
    *,
    as_json: bool,
) -> None:
    export, given = export_frozen(project_named(name), number), _parsed(options)
    if weights:
        if "start" in given:
            raise InputError("Give either --weights or --option start, not both.")
        with weights.open("rb") as file:
            stored = weights_store(project=export.project, name=weights.name, file=file)
        if stored.model not in models:
            raise InputError(f"{weights}: these are the weights of a {stored.model} model.")
        given["start"] = f"weights:{stored.pk}"
    runs = services.runs_queue(export=export, models=models, preset=preset, by=None, options=given)
    for run in runs:
        queued = f"Queued run {run.pk} ({run.model}, {preset}) on version {export.number}"
        activity.record(None, queued, project_id=export.project_id)
    _follow(runs)
    if as_json:
        output.print_json({"runs": [services.run_describe(run) for run in runs]})
    else:
        print(*map(_summary, runs), sep="\n")
    for run in runs:
        if run.state != Run.State.SUCCEEDED:
            raise InputError(f"Run {run.pk} ({run.model}) {run.state}. {run.error}")


def _parsed(options: list[str]) -> dict[str, str | list[str]]:
    """A key that is repeated gives a list."""
    values = defaultdict(list)
    for option in options:
        key, equals, value = option.partition("=")
        if not equals:
            raise InputError(f"--option {option}: expected KEY=VALUE.")
        values[key].append(value)
    return {key: given if len(given) > 1 else given[0] for key, given in values.items()}


def _follow(runs: list[Run]) -> None:
    with children() as started, showing() as progress:
        try:
            for run in runs:
                while run.pending:
                    if not workers.is_served(Run.queue) and not training_lacks():
                        started.keep_worker(Run.queue)
                    left = f", {run.time_left}" if run.time_left else ""
                    stage = f"{run.get_model_display()}: {run.stage or 'Queued'}{left}"
                    progress(stage, run.done, run.total)
                    time.sleep(0.25)
                    run.refresh_from_db()
        except KeyboardInterrupt:
            if started:
                # Nothing would carry them on, and they would hold up the next run.
                for run in runs:
                    with suppress(Conflict):
                        services.run_cancel(run=run)
            said = "Cancelled." if started else "The runs go on; see them on the export's page."
            print(said, file=sys.stderr)
            raise


def _summary(run: Run) -> str:
    lines = [f"Run {run.pk}, {run.get_model_display()}, {run.preset}: {run.state}"]
    if run.metrics:
        lines += [f"  {line}" for line in families.part(run.family, "report").summary(run)]
    return "\n".join([*lines, *(f"  {name}: {value}" for name, value in run.facts)])
